#include "store/model.hpp"

#include <algorithm>
#include <cmath>
#include <ssvm/labels.hpp>

#include "host/kernel_plugins.hpp"
#include "readers/word_vectors.hpp"
#include "store/profile.hpp"
#include "support/error.hpp"
#include "support/named.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using h5::Group;

/// Any other name is that of a sum of plugins.
const Names<Kernel::Kind> kernel_names{{"linear", Kernel::Kind::linear},
                                       {"precomputed", Kernel::Kind::precomputed},
                                       {"negative-distance", Kernel::Kind::negative_distance}};
/// A kernel of one plugin has these options of it as attributes too. Format versions 1 and 2 have nothing else.
constexpr std::array usual_kernel_options{"gamma", "coef0", "degree"};
const std::map<TableColumn::Kind, std::string> column_kinds{
    {TableColumn::Kind::number, "number"},     {TableColumn::Kind::date, "date"},
    {TableColumn::Kind::category, "category"}, {TableColumn::Kind::words, "words"},
    {TableColumn::Kind::letters, "letters"},   {TableColumn::Kind::text, "text"}};
constexpr const char* marginals_key = "is_crf";
constexpr std::array block_keys{"input", "edge", "constant"};

void require(bool holds, const char* what) {
  if (!holds) fail("{} do not agree", what);
}

/// Files put the label axis first, where memory puts it last.
enum class Order : std::uint8_t { as_is, transposed };

void write_matrix(const Group& group, const std::string& name, const Matrix& matrix, Order order) {
  if (matrix.columns == 0) return;
  const bool flip = order == Order::transposed;
  std::vector<double> values(matrix.rows * matrix.columns);
  for (std::size_t r = 0; r < matrix.rows; ++r) {
    for (std::size_t c = 0; c < matrix.columns; ++c)
      values[flip ? c * matrix.rows + r : r * matrix.columns + c] = matrix(r, c);
  }
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
    fail("the weights are not finite");
  group.write(name, values,
              flip ? h5::Dimensions{matrix.columns, matrix.rows} : h5::Dimensions{matrix.rows, matrix.columns});
}

Matrix read_matrix(const Group& group, const std::string& name, Order order) {
  if (!group.has(name)) return {};
  const bool flip = order == Order::transposed;
  const h5::Dimensions size = group.dimensions(name);
  require(size.size() == 2, "the dimensions of the weights");
  const auto values = group.read<double>(name);
  Matrix matrix(size[flip ? 1 : 0], size[flip ? 0 : 1]);
  for (std::size_t r = 0; r < matrix.rows; ++r) {
    for (std::size_t c = 0; c < matrix.columns; ++c)
      matrix(r, c) = values[flip ? c * matrix.rows + r : r * matrix.columns + c];
  }
  return matrix;
}

/// A dense array, unless that would be large and mostly zeros: then a group in SciPy's CSR layout.
void write_rows(const Group& parent, const std::string& name, const SparseRows& rows) {
  const std::size_t cells = rows.count() * rows.width;
  if (cells <= std::max<std::size_t>(3 * rows.value.size(), 1 << 18)) {
    std::vector<double> dense(cells);
    for (std::size_t r = 0; r < rows.count(); ++r) {
      for (std::size_t k = rows.start[r]; k < rows.start[r + 1]; ++k)
        dense[r * rows.width + rows.column[k]] = rows.value[k];
    }
    parent.set(name, "dense");
    return parent.write(name, dense, {rows.count(), rows.width});
  }
  parent.set(name, "csr");
  const Group group = parent.create(name);
  group.write("indptr", rows.start);
  group.write("indices", rows.column);
  group.write("data", rows.value);
}

SparseRows read_rows(const Group& parent, const std::string& name, std::size_t width) {
  SparseRows rows;
  rows.width = width;
  if (parent.attributes().text(name) == "dense") {
    const h5::Dimensions size = parent.dimensions(name);
    require(size.size() == 2 && size[1] == width, "the support vectors and the features");
    const auto dense = parent.read<double>(name);
    for (std::size_t r = 0; r < size[0]; ++r, rows.end_row()) {
      for (std::size_t c = 0; c < width; ++c) rows.add(c, dense[r * width + c]);
    }
    return rows;
  }
  const Group group = parent.open(name);
  rows.start = group.read<std::uint64_t>("indptr");
  rows.column = group.read<std::uint32_t>("indices");
  rows.value = group.read<double>("data");
  require(!rows.start.empty() && std::ranges::is_sorted(rows.start) && rows.start.back() == rows.column.size() &&
              rows.column.size() == rows.value.size() &&
              std::ranges::all_of(rows.column, [&](auto column) { return column < width; }),
          "the parts of the support vectors");
  return rows;
}

void write_plugin(const Group& group, const PluginRecord& plugin) {
  group.set_all({{"name", plugin.name}, {"version", plugin.version}});
  const Group options = group.create("options");
  for (const OptionValue& option : plugin.options) {
    options.set(option.name, option.text);
    if (!option.content.empty()) options.write_texts(option.name, {&option.content, 1});
  }
}

PluginRecord read_plugin(const Group& group) {
  const Settings about = group.attributes();
  PluginRecord plugin{about.text("name"), about.text("version"), {}};
  const Group options = group.open("options");
  for (const auto& [name, value] : options.attributes()) {
    plugin.options.push_back({name, to_text(value), options.has(name) ? options.read_texts(name).at(0) : ""});
  }
  return plugin;
}

void write_kernel(const Group& group, const Kernel& kernel, const std::vector<PluginRecord>& terms) {
  group.set("name", terms.empty() ? name_of(kernel_names, kernel.kind) : name_of_sum(terms));
  if (terms.empty()) return;
  const Group listed = group.create("terms");
  for (std::size_t t = 0; t < terms.size(); ++t) write_plugin(listed.create(std::to_string(t)), terms[t]);
  if (terms.size() > 1) return;
  for (const char* name : usual_kernel_options) {
    if (const OptionValue* const option = terms[0].find(name)) group.set(name, to_number(option->text).value_or(NAN));
  }
}

std::vector<PluginRecord> read_kernel_terms(const Group& group) {
  const Settings about = group.attributes();
  std::vector<PluginRecord> terms;
  if (group.has("terms")) {
    const Group listed = group.open("terms");
    while (listed.has(std::to_string(terms.size())))
      terms.push_back(read_plugin(listed.open(std::to_string(terms.size()))));
  } else if (!value_named(kernel_names, about.text("name"))) {
    PluginRecord& term = terms.emplace_back(PluginRecord{about.text("name")});
    for (const char* name : usual_kernel_options) term.options.push_back({name, fmt::format("{}", about.number(name))});
  }
  return terms;
}

void write_weights(const Group& group, const Model& model) {
  const Weights& weights = model.weights;
  const Group blocks = group.create("weights");
  for (std::size_t b = 0; b < block_keys.size(); ++b) blocks.set(block_keys[b], model.block_names[b]);
  write_matrix(blocks, model.block_names[SSVM_EDGE], weights.edge, Order::transposed);
  write_matrix(blocks, model.block_names[SSVM_CONSTANT], weights.constant, Order::as_is);
  if (const Matrix& row = weights.intercept; row.rows > 0) {
    group.write("intercept", std::vector(row.values.data(), row.values.data() + row.columns));
  }
  if (!weights.expansion) return write_matrix(blocks, model.block_names[SSVM_INPUT], weights.input, Order::transposed);
  const Group kernel = group.create("kernel");
  write_kernel(kernel, weights.expansion->kernel, model.kernel_terms);
  kernel.set_all({{"neighbours", static_cast<double>(model.neighbours)},
                  {"counts_unseen_features", flag(weights.expansion->counts_unseen_features)}});
  write_rows(group, "support_vectors", weights.expansion->support_vectors);
  if (!weights.expansion->training_rows.empty()) group.write("support", weights.expansion->training_rows);
  if (!weights.has_linear_pairs()) write_matrix(group, "dual_coef", weights.input, Order::transposed);
  if (!weights.pairs) return;
  const Group pairs = group.create("pairs");
  pairs.write("class_of_vector", weights.pairs->class_of_vector);
  pairs.write("intercepts", weights.pairs->intercepts);
}

Expansion read_expansion(const Group& group, std::size_t width) {
  const Settings about = group.open("kernel").attributes();
  return {{value_named(kernel_names, about.text("name")).value_or(Kernel::Kind::plugins)},
          read_rows(group, "support_vectors", width),
          group.has("support") ? group.read<std::uint64_t>("support") : Subset(),
          about.is_set("counts_unseen_features")};
}

PairMachines read_pairs(const Group& group, std::size_t classes, std::size_t vectors) {
  PairMachines pairs{group.read<std::uint64_t>("class_of_vector"), group.read<double>("intercepts")};
  require(classes > 1 && pairs.class_of_vector.size() == vectors && pairs.intercepts.size() == pair_count(classes),
          "the pairs and the weights");
  require(std::ranges::all_of(pairs.class_of_vector, [&](std::size_t own) { return own < classes; }),
          "the support vectors and their classes");
  return pairs;
}

void require_no_pair_within_a_class(const PairMachines& pairs, const Matrix& coefficients, std::size_t classes) {
  require(coefficients.columns == classes, "the pairs and the weights");
  for (std::size_t j = 0; j < coefficients.rows; ++j)
    require(coefficients(j, pairs.class_of_vector[j]) == 0, "the support vectors and their classes");
}

void read_weights(const Group& group, Model& model) {
  Weights& weights = model.weights;
  const Group blocks = group.open("weights");
  for (std::size_t b = 0; b < block_keys.size(); ++b) model.block_names[b] = blocks.attributes().text(block_keys[b]);
  weights.edge = read_matrix(blocks, model.block_names[SSVM_EDGE], Order::transposed);
  weights.constant = read_matrix(blocks, model.block_names[SSVM_CONSTANT], Order::as_is);
  std::size_t rows = model.encoding.feature_ids.size();
  if (group.has("kernel")) {
    rows = weights.expansion.emplace(read_expansion(group, rows)).support_vectors.count();
    model.kernel_terms = read_kernel_terms(group.open("kernel"));
    model.neighbours = group.open("kernel").attributes().count("neighbours");
    if (group.has("pairs")) weights.pairs = read_pairs(group.open("pairs"), model.fitted.labels.size(), rows);
    // Format version 3 has coefficients for linear pairs too, which only number them.
    if (weights.has_linear_pairs()) {
      require(rows == pair_count(model.fitted.labels.size()), "the pairs and their weights");
      rows = 0;
      weights.input = Matrix(0, model.fitted.labels.size());
    } else {
      weights.input = read_matrix(group, "dual_coef", Order::transposed);
    }
  } else {
    weights.input = read_matrix(blocks, model.block_names[SSVM_INPUT], Order::transposed);
  }
  require(weights.input.columns == 0 || weights.input.rows == rows, "the weights and the features");
  if (weights.pairs) require_no_pair_within_a_class(*weights.pairs, weights.input, model.fitted.labels.size());
  require(weights.edge.columns == 0 || weights.edge.rows == model.encoding.edge_feature_ids.size(),
          "the edge weights and features");
  if (!group.has("intercept")) return;
  const auto intercept = group.read<double>("intercept");
  require(intercept.size() == weights.input.columns, "the intercept and the weights");
  weights.intercept = Matrix(1, intercept.size());
  std::ranges::copy(intercept, weights.intercept.values.begin());
}

void write_names(const Group& group, const FeatureNames& names) {
  constexpr std::size_t longest = 200;  // since all get the room of the longest
  std::vector<std::uint64_t> ids;
  std::vector<std::string> texts;
  for (const auto& [id, name] : std::map(names.begin(), names.end())) {
    std::size_t end = std::min(name.size(), longest);
    while (end < name.size() && characters(name.substr(end, 1)) == 0) ++end;
    ids.push_back(id);
    texts.push_back(name.substr(0, end));
  }
  group.write("ids", ids);
  group.write_texts("names", texts);
}

FeatureNames read_names(const Group& group) {
  const std::vector<std::string> texts = group.read_texts("names");
  FeatureNames names;
  for (const std::uint64_t id : group.read<std::uint64_t>("ids")) names.emplace(id, texts.at(names.size()));
  return names;
}

void write_scaling(const Group& group, const Scaling& scaling) {
  group.write("shift", scaling.shift);
  group.write("mean", scaling.mean);
  group.write("factor", scaling.factor);
  if (scaling.unit_runs.empty()) return;
  if (scaling.is_sublinear) group.set("is_sublinear", flag(true));
  group.write("idf", scaling.idf);
  group.write("unit_runs", scaling.unit_runs, {scaling.unit_runs.size() / 2, 2});
}

Scaling read_scaling(const Group& group, std::size_t width) {
  Scaling scaling{group.read<double>("shift"), group.read<double>("factor"), group.read<double>("mean")};
  require(scaling.shift.size() == width && scaling.mean.size() == width && scaling.factor.size() == width,
          "the scaling and the features");
  if (!group.has("unit_runs")) return scaling;
  scaling.is_sublinear = group.attributes().is_set("is_sublinear");
  scaling.idf = group.read<double>("idf");
  scaling.unit_runs = group.read<std::uint64_t>("unit_runs");
  require(scaling.idf.size() == width && scaling.unit_runs.size() % 2 == 0,
          "the weights of the counts and the features");
  return scaling;
}

void write_columns(const Group& group, const std::vector<TableColumn>& columns) {
  std::vector<std::string> names;
  std::vector<std::string> kinds;
  const Group categories = group.create("categories");
  for (const TableColumn& column : columns) {
    if (column.kind == TableColumn::Kind::category)
      categories.write_texts(std::to_string(names.size()), column.categories);
    names.push_back(column.name);
    kinds.push_back(column_kinds.at(column.kind));
  }
  group.write_texts("columns", names);
  group.write_texts("kinds", kinds);
}

std::vector<TableColumn> read_columns(const Group& group) {
  const Group categories = group.open("categories");
  const std::vector<std::string> kinds = group.has("kinds") ? group.read_texts("kinds") : std::vector<std::string>();
  std::vector<TableColumn> columns;
  for (const std::string& name : group.read_texts("columns")) {
    const std::size_t c = columns.size();
    TableColumn& column = columns.emplace_back(TableColumn{name});
    if (categories.has(std::to_string(c))) {
      column.kind = TableColumn::Kind::category;
      column.categories = categories.read_texts(std::to_string(c));
    }
    for (const auto& [kind, word] : column_kinds) {
      if (c < kinds.size() && kinds[c] == word) column.kind = kind;
    }
  }
  return columns;
}

/// The words are one text with a line for each, since a list would give all the room of the longest.
void write_vectors(const Group& group, const WordVectors& vectors) {
  const std::string lines = join(vectors.words(), "\n");
  group.write_texts("words", {&lines, 1});
  group.write("values", vectors.values(), {vectors.words().size(), vectors.width()});
}

std::shared_ptr<const WordVectors> read_vectors(const Group& group) {
  return std::make_shared<WordVectors>(split(group.read_texts("words").at(0), '\n'), group.read<float>("values"));
}

void write_schema(const Group& group, const Schema& schema) {
  group.set_all({{"format", schema.format},
                 {"encoding", schema.encoding},
                 {"fields", static_cast<double>(schema.fields)},
                 {"splits_on_tabs", flag(schema.splits_on_tabs)},
                 {"has_marks", flag(schema.has_marks)},
                 {"header", schema.header},
                 {"decimal", schema.decimal},
                 {"decimal_marks", schema.decimal_marks},
                 {"separator", std::string(1, schema.separator)},
                 {"example", schema.example},
                 {"label", schema.label},
                 {"unknown", schema.unknown},
                 {"label_is_text", flag(schema.label_is_text)},
                 {"columns_before_label", static_cast<double>(schema.columns_before_label)}});
  group.set("rules", static_cast<double>(schema.rules));
  group.set("has_literal_alphabet", flag(schema.has_literal_alphabet));
  group.set("has_relations", flag(schema.has_relations));
  group.write_texts("labels", schema.labels);
  group.set("letters_length", static_cast<double>(schema.letters_length));
  group.set("word_field", static_cast<double>(schema.word_field));
  if (schema.vectors) write_vectors(group.create("vectors"), *schema.vectors);
  group.write_texts("sparse_objects", schema.sparse_objects);
  group.write_texts("steady_keys", schema.steady_keys);
  group.write_texts("optional_fields", schema.optional_fields);
  group.write_texts("label_names", schema.label_names);
  group.write_texts("token_fields", schema.token_fields);
  group.set_all({{"first_index", schema.first_index}, {"matrix_width", static_cast<double>(schema.matrix_width)}});
  group.write_texts("template", {&schema.feature_template, 1});
  write_columns(group, schema.columns);
}

Schema read_schema(const Group& group) {
  Settings about = group.attributes();
  // What format version 1 did not store, as it read files then.
  about.insert(
      {{"has_marks", 0.0}, {"decimal", "auto"}, {"decimal_marks", ".,"}, {"separator", ","}, {"label_is_text", 1.0}});
  about.insert({{"rules", 2.0},
                {"has_literal_alphabet", 1.0},
                {"letters_length", 3.0},
                {"word_field", 0.0},
                {"first_index", "auto"},
                {"matrix_width", 0.0}});  // and likewise version 2
  Schema schema{.format = about.text("format"),
                .encoding = about.text("encoding"),
                .fields = about.count("fields"),
                .label = about.text("label"),
                .unknown = about.text("unknown"),
                .feature_template = group.read_texts("template").at(0),
                .splits_on_tabs = about.is_set("splits_on_tabs"),
                .has_marks = about.is_set("has_marks"),
                .header = about.text("header"),
                .decimal = about.text("decimal"),
                .example = about.text("example"),
                .separator = about.text("separator")[0],
                .decimal_marks = about.text("decimal_marks"),
                .label_is_text = about.is_set("label_is_text"),
                .columns_before_label = about.count("columns_before_label")};
  schema.rules = static_cast<int>(about.number("rules"));
  schema.has_literal_alphabet = about.is_set("has_literal_alphabet");
  schema.has_relations = about.is_set("has_relations");
  if (group.has("labels")) schema.labels = group.read_texts("labels");
  schema.letters_length = about.count("letters_length");
  schema.word_field = about.count("word_field");
  if (group.has("vectors")) schema.vectors = read_vectors(group.open("vectors"));
  if (group.has("sparse_objects")) schema.sparse_objects = group.read_texts("sparse_objects");
  if (group.has("steady_keys")) schema.steady_keys = group.read_texts("steady_keys");
  if (group.has("optional_fields")) schema.optional_fields = group.read_texts("optional_fields");
  if (group.has("label_names")) schema.label_names = group.read_texts("label_names");
  if (group.has("token_fields")) schema.token_fields = group.read_texts("token_fields");
  schema.first_index = about.text("first_index");
  schema.matrix_width = about.count("matrix_width");
  schema.columns = read_columns(group);
  require(!has_word("csv arff", schema.format) || schema.is_table(), "the format and the columns");
  return schema;
}

}  // namespace

Schema schema_for(const Plugin& features, Schema schema) {
  schema.has_label_sets = features.spells_whole_labels();
  schema.has_single_lines = features.features_table.single_lines != 0;
  schema.tags_tokens = (features.features_table.suits & SSVM_SEQUENCES) != 0;
  return schema;
}

void write_model(const Group& group, const StoredModel& model) {
  group.write_texts("labels", model.fitted.labels);
  group.write_texts("state", {&model.fitted.state, 1});
  group.write("feature_ids", model.encoding.feature_ids);
  group.write("edge_feature_ids", model.encoding.edge_feature_ids);
  if (model.encoding.omits_features) group.set("omits_features", flag(true));
  if (!model.encoding.scaling.empty()) write_scaling(group.create("scaling"), model.encoding.scaling);
  write_schema(group.create("schema"), model.schema);
  if (!model.feature_names.empty()) write_names(group.create("feature_names"), model.feature_names);
  if (model.profile.lines > 0) write_profile(group.create("profile"), model.profile);
  if (model.has_marginals) group.set(marginals_key, flag(true));
  if (!model.calibration.empty()) {
    const Group calibration = group.create("calibration");
    calibration.write("knots", model.calibration.knots);
    calibration.write("slopes", model.calibration.slopes);
    if (!model.calibration.biases.empty()) calibration.write("biases", model.calibration.biases);
  }
  const Group plugins = group.create("plugins");
  write_plugin(plugins.create("features"), model.features);
  write_plugin(plugins.create("loss"), model.loss);
  write_plugin(plugins.create("oracle"), model.oracle);
  write_weights(group, model);
}

StoredModel read_model(const Group& group) {
  StoredModel model;
  model.fitted = {group.read_texts("labels"), group.read_texts("state").at(0)};
  Encoding& encoding = model.encoding;
  encoding.feature_ids = group.read<std::uint64_t>("feature_ids");
  encoding.edge_feature_ids = group.read<std::uint64_t>("edge_feature_ids");
  encoding.omits_features = group.attributes().is_set("omits_features");
  if (group.has("scaling")) encoding.scaling = read_scaling(group.open("scaling"), encoding.feature_ids.size());
  model.schema = read_schema(group.open("schema"));
  if (group.has("feature_names")) model.feature_names = read_names(group.open("feature_names"));
  if (group.has("profile")) model.profile = read_profile(group.open("profile"));
  model.has_marginals = group.attributes().is_set(marginals_key);
  if (group.has("calibration")) {
    const Group calibration = group.open("calibration");
    model.calibration = {calibration.read<double>("knots"), calibration.read<double>("slopes")};
    require(2 * model.calibration.knots.size() == model.calibration.slopes.size(), "the knots and the slopes");
    if (calibration.has("biases")) model.calibration.biases = calibration.read<double>("biases");
  }
  const Group plugins = group.open("plugins");
  model.features = read_plugin(plugins.open("features"));
  model.loss = read_plugin(plugins.open("loss"));
  model.oracle = read_plugin(plugins.open("oracle"));
  read_weights(group, model);
  return model;
}

}  // namespace ssvm
