// Python's arrays, dicts and texts as examples.
#include <ssvm/labels.hpp>
#include <utility>

#include "data/scaling.hpp"
#include "python/binding.hpp"
#include "python/frames.hpp"
#include "readers/conllu.hpp"
#include "readers/edges.hpp"
#include "readers/fasta.hpp"
#include "readers/label_names.hpp"
#include "readers/label_twins.hpp"
#include "readers/names.hpp"
#include "readers/read.hpp"
#include "readers/table.hpp"
#include "readers/tokens.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm::python {
namespace {

/// The rows of the blocks, one after another. Where leaving out the zeros takes less memory, that is faster too.
LentRows dense_rows(const std::vector<Array<double>>& blocks, std::uint64_t first_id) {
  const auto width = static_cast<std::size_t>(blocks.at(0).shape(1));
  std::size_t entries = 0;
  std::size_t zeros = 0;
  for (const Array<double>& block : blocks) {
    entries += block.size();
    zeros += std::ranges::count(span_of(block), 0);
  }
  if (3 * zeros <= entries) {
    const Array<double> all =
        blocks.size() == 1 ? blocks[0] : Array<double>(py::module_::import("numpy").attr("concatenate")(blocks));
    return {Rows::dense(span_of(all), width, first_id), all};
  }
  SparseRows rows;
  rows.column.reserve(entries - zeros);
  rows.value.reserve(entries - zeros);
  for (const Array<double>& block : blocks) {
    for (auto rest = span_of(block); !rest.empty(); rest = rest.subspan(width)) {
      for (std::size_t c = 0; c < width; ++c) rows.add(c, rest[c]);
      rows.end_row();
    }
  }
  return {Rows(std::move(rows), consecutive_ids(width, first_id))};
}

/// SciPy's three arrays. A few rows of a wide matrix, to predict, cost only their own entries.
LentRows sparse_rows(const Array<std::size_t>& start, const Array<std::uint32_t>& column, const Array<double>& value,
                     std::size_t width, std::uint64_t first_id, bool keeps_all_columns) {
  if (keeps_all_columns || static_cast<std::size_t>(value.size()) >= width) {
    return {Rows::sparse(span_of(start), span_of(column), span_of(value), width, first_id),
            py::make_tuple(start, column, value)};
  }
  RowCollector rows;
  std::vector<Feature> row;
  for (py::ssize_t r = 0; r + 1 < start.size(); ++r) {
    row.clear();
    for (std::size_t k = start.at(r); k < start.at(r + 1); ++k) row.push_back({first_id + column.at(k), value.at(k)});
    rows.add(row);
  }
  return {std::move(rows).finish()};
}

template <class Predicate>
void refuse_values(const Rows& rows, const Starts& start, const Predicate& is_bad, const char* cause) {
  const auto bad = std::ranges::find_if(rows.values(), is_bad);
  if (bad == rows.values().end()) return;
  const auto is_before = [&](std::size_t end) { return end == 0 || rows[end - 1].value + rows[end - 1].size <= &*bad; };
  refuse("example {}: {}", std::ranges::partition_point(start, is_before) - start.begin() - 1, cause);
}

void refuse_gaps(const Dataset& data) {
  refuse_values(data.rows, data.example_start, [](double x) { return std::isnan(x); }, "a value is NaN");
}

/// Labels are texts, or an array of targets.
Data make_data(const LentRows& rows, Starts start, const py::object& labels, std::vector<double> weights,
               bool is_grouped) {
  std::vector<std::string> texts;
  if (py::isinstance<py::list>(labels)) {
    texts = labels.cast<std::vector<std::string>>();
  } else {
    const Array<double> targets(labels);
    for (const double target : span_of(targets)) texts.push_back(fmt::to_string(target));
  }
  const auto data = std::make_shared<Dataset>(Dataset::of(rows.rows, texts, std::move(start), std::move(weights)));
  data->grouped = is_grouped;
  data->labelled = !texts.empty();
  data->attribute_names = rows.names;
  return {data, rows.lender};
}

void add_table_features(const Frame& frame, Dataset& data, Schema& schema, Purpose purpose) {
  const TextTable table = frame.table(data, schema.holds_text() ? schema.columns[0].name : schema.text);
  if (purpose == Purpose::training) {
    while (std::ranges::count(table.names, schema.label) > 0) schema.label += '_';
    schema.label_is_text = std::ranges::any_of(data.targets, [](double target) { return std::isnan(target); });
    schema.example.clear();
  }
  Dataset read = read_table(table, schema, purpose);
  if (purpose == Purpose::training) ++schema.fields;
  if (data.size() < data.lines() && !(read.weights.empty() && read.groups.empty()))
    refuse("data.weight and data.group need an example in each row; give sample_weight");
  if (!read.weights.empty() && !data.weights.empty()) refuse("give data.weight or sample_weight, not both");
  if (!read.weights.empty()) data.weights = std::move(read.weights);
  data.require_sound_weights();
  data.groups = std::move(read.groups);
  data.rows = read.rows;
  data.is_table = true;
  data.holds_text = read.holds_text;
  data.feature_groups = std::move(read.feature_groups);
  data.field_facts = std::move(read.field_facts);
  data.attribute_names = read.attribute_names;
  data.notes = std::move(read.notes);
  if (purpose == Purpose::training) require_no_twin_of_label(data, schema);
}

/// A model of a file whose tokens are numbered takes bare words too.
void number_tokens(Dataset& data) {
  const std::vector<const char*> words = std::exchange(data.text, {});
  for (std::size_t e = 0; e < data.size(); ++e) {
    for (std::size_t line = data.example_start[e]; line < data.example_start[e + 1]; ++line)
      data.text.insert(data.text.end(), {data.keep(std::to_string(line - data.example_start[e] + 1), 0), words[line]});
  }
  data.fields = 2;
}

void add_features_of_text(Dataset& data, Schema& schema, Purpose purpose) {
  if (purpose == Purpose::training) {
    schema.label.clear();
    schema.fields = data.fields + 1;
    settle_tokens(data, schema);
  } else if (data.fields == 1 && schema.word_field == 1) {
    number_tokens(data);
  } else if (data.fields + 1 != schema.fields && data.fields != label_column(schema)) {
    refuse("each token has {}, and the model was trained on {}", count_of(data.fields, "column"), schema.fields - 1);
  }
  add_token_features(data, schema);
}

void put_in_alphabet(Dataset& data, const Schema& schema) {
  for (std::size_t line = 0; line < data.lines(); ++line) {
    std::string letters = in_alphabet(data.text[2 * line + 1], schema);
    std::erase(letters, '-');
    data.text[2 * line + 1] = data.keep(letters, 0);
    data.labels[line] = data.keep(in_alphabet(data.labels[line], schema), 0);
  }
}

void set_text(const Data& data, std::size_t fields, const py::list& cells) {
  data.examples->fields = fields;
  for (const py::handle cell : cells) data.examples->text.push_back(data.examples->keep(std::string(py::str(cell)), 0));
}

/// With no rows, each edge has the constant 1.
void set_edges(Data& data, const Starts& start, const Array<std::uint32_t>& ends, const LentRows* rows) {
  Dataset& examples = *data.examples;
  examples.edge_start = start;
  SparseRows ones;
  for (py::ssize_t e = 0; e < ends.shape(0); ++e) {
    examples.edges.push_back({ends.at(e, 0), ends.at(e, 1)});
    ones.add(0, 1);
    ones.end_row();
  }
  examples.edge_rows = rows != nullptr ? rows->rows : Rows(std::move(ones), {constant_edge_feature});
  refuse_values(examples.edge_rows, start, [](double x) { return !std::isfinite(x); }, "an edge has NaN or infinity");
  if (rows != nullptr) data.lender = py::make_tuple(data.lender, rows->lender);
}

/// The label of each word of one tree in Penn brackets.
std::vector<std::string> tree_labels(const std::string& tree, const std::string& place) {
  TextFile file(place, tree, 1);
  Schema schema{.format = "brackets"};
  const Dataset data = format_named(schema.format).read(file, schema, Purpose::training);
  return {data.labels.begin(), data.labels.end()};
}

std::size_t count_distinct(const std::vector<std::string>& texts) {
  Labels labels;
  for (const std::string& text : texts) labels.add(text);
  return labels.size();
}

std::vector<std::string> column_names(const Schema& schema) {
  std::vector<std::string> names;
  std::ranges::transform(schema.columns, std::back_inserter(names), &TableColumn::name);
  return names;
}

bool has_only_numbers(const Schema& schema) {
  return std::ranges::count(schema.columns, TableColumn::Kind::number, &TableColumn::kind) ==
         std::ssize(schema.columns);
}

void define_schema(py::module_& module) {
  py::enum_<Form>(module, "Form")
      .value("MATRIX", Form::matrix)
      .value("TABLE", Form::table)
      .value("ATTRIBUTES", Form::attributes)
      .value("TOKENS", Form::tokens)
      .value("WORDS_FOR_DEPENDENCIES", Form::words_for_dependencies)
      .value("WORDS_FOR_BRACKETS", Form::words_for_brackets)
      .value("LETTERS", Form::letters)
      .value("OBJECTS", Form::objects);
  py::class_<Schema>(module, "Schema")
      .def_readonly("rules", &Schema::rules)
      .def_readonly("unknown", &Schema::unknown)
      .def_readonly("has_relations", &Schema::has_relations)
      .def_readonly("first_index", &Schema::first_index)
      .def_property_readonly("form", form_of)
      .def_property_readonly("holds_text", &Schema::holds_text)
      .def_property_readonly("columns", column_names)
      .def_property_readonly("has_only_numbers", has_only_numbers)
      .def_property_readonly("has_hashed_features", has_hashed_features);
}

}  // namespace

Dataset Data::read(Schema& schema, Purpose purpose) {
  const bool is_training = purpose == Purpose::training;
  Dataset data = is_training ? *examples : std::move(*examples);
  if (is_training) {
    schema.format = format_of_files_for(form);
    schema.label = label_name;
    if (form == Form::matrix) schema.matrix_width = data.rows.width();
  }
  if (frame) add_table_features(*frame, data, schema, purpose);
  if (form == Form::tokens) add_features_of_text(data, schema, purpose);
  if (form == Form::words_for_dependencies) count_gaps_in_words(data);
  if (form == Form::letters) put_in_alphabet(data, schema);
  if (frame && is_training) has_gaps = has_missing_values(data.rows);
  if (!has_gaps) refuse_gaps(data);
  apply_label_rules(data, schema);
  if (is_training) data.content_hash = content_hash_of(data);
  return data;
}

void define_data(py::module_& module) {
  define_schema(module);
  py::class_<LentRows>(module, "Rows")
      .def_static("dense", dense_rows)
      .def_static("sparse", sparse_rows)
      .def_static("named", rows_of_attributes)
      .def_static("empty", [](std::size_t count) { return LentRows{Rows::empty(count)}; });
  py::class_<Data>(module, "Data")
      .def(py::init(&make_data))
      .def("set_text", set_text)
      .def("set_frames", [](Data& data, std::vector<std::string> names, const py::list& frames,
                            int rules) { data.frame = std::make_shared<Frame>(std::move(names), frames, rules); })
      .def("set_edges", set_edges)
      .def("set_line_weights",
           [](const Data& data, const Array<double>& weights) {
             data.examples->line_weights.assign(weights.data(), weights.data() + weights.size());
           })
      .def_readwrite("form", &Data::form)
      .def_readwrite("label_name", &Data::label_name)
      .def_readwrite("has_gaps", &Data::has_gaps)
      .def_readwrite("allows_mismatch", &Data::allows_mismatch)
      .def_readwrite("objects", &Data::objects)
      .def("trees", [](const Data& data, const std::vector<std::string>& labels) {
        return with_predictions(*data.examples, {.format = "brackets"}, labels);
      });
  module.attr("CONSTANT_EDGE_FEATURE") = constant_edge_feature;
  module.def("tree_labels", tree_labels);
  module.def("members_of", members_of);
  module.def("set_of", set_of);
  module.def("count_distinct", count_distinct);
}

}  // namespace ssvm::python
