// Python's arrays, dicts and texts as examples.
#include <ssvm/labels.hpp>

#include "python/binding.hpp"
#include "readers/edges.hpp"
#include "readers/read.hpp"
#include "readers/tokens.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"

namespace ssvm::python {
namespace {

struct LentRows {
  Rows rows;
  py::object lender = py::none();
  std::shared_ptr<const FeatureNames> names = {};
};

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

/// Reads feature dicts as python-crfsuite does, so that the names are those of a CRFsuite file.
class DictReader {
 public:
  LentRows read(const py::iterable& examples) && {
    for (const py::handle example : examples) {
      for (const py::handle line : example) {
        if (!py::isinstance<py::dict>(line)) reject("a dict of features", line);
        row_.clear();
        add(line, "");
        rows_.add(row_);
      }
      ++example_;
    }
    return {std::move(rows_).finish(), py::none(), std::make_shared<FeatureNames>(std::move(names_))};
  }

 private:
  void add(py::handle value, const std::string& name) {
    const auto child = [&](py::handle key) { return (name.empty() ? "" : name + ':') + std::string(py::str(key)); };
    if (py::isinstance<py::str>(value)) {
      add_feature(child(value), 1);
    } else if (py::isinstance<py::dict>(value)) {
      for (const auto& [key, member] : value.cast<py::dict>()) add(member, child(key));
    } else if (py::isinstance<py::list>(value) || py::isinstance<py::set>(value)) {
      for (const py::handle member : value) add_feature(child(member), 1);
    } else if (py::hasattr(value, "__float__")) {
      add_feature(name, value.cast<double>());
    } else {
      reject("a number or a text as the feature '" + name + "'", value);
    }
  }

  void add_feature(const std::string& name, double value) {
    row_.push_back({hash(name), value});
    names_.try_emplace(row_.back().id, name);
  }

  [[noreturn]] void reject(const std::string& wanted, py::handle value) const {
    throw py::type_error(
        fmt::format("example {}: expected {}, not {}", example_, wanted, Py_TYPE(value.ptr())->tp_name));
  }

  RowCollector rows_;
  std::vector<Feature> row_;
  FeatureNames names_;
  std::size_t example_ = 0;
};

template <class Predicate>
void refuse_values(const Rows& rows, const Starts& start, const Predicate& is_bad, const char* cause) {
  const auto bad = std::ranges::find_if(rows.values(), is_bad);
  if (bad == rows.values().end()) return;
  const auto is_before = [&](std::size_t end) { return end == 0 || rows[end - 1].value + rows[end - 1].size <= &*bad; };
  refuse("example {}: {}", std::ranges::partition_point(start, is_before) - start.begin() - 1, cause);
}

Data make_data(const LentRows& rows, Starts start, const std::vector<std::string>& labels, std::vector<double> weights,
               bool is_grouped, bool fills_gaps) {
  const auto data = std::make_shared<Dataset>(Dataset::of(rows.rows, labels, std::move(start), std::move(weights)));
  if (!fills_gaps)
    refuse_values(data->rows, data->example_start, [](double x) { return std::isnan(x); }, "a value is NaN");
  data->grouped = is_grouped;
  data->labelled = !labels.empty();
  data->attribute_names = rows.names;
  return {data, rows.lender};
}

void set_text(const Data& data, std::size_t fields, const std::vector<std::string>& cells) {
  data.examples->fields = fields;
  for (const std::string& cell : cells) data.examples->text.push_back(data.examples->keep(cell, 0));
}

/// Gives a schema that has no template the usual one.
void apply_template(const Data& data, Schema& schema) {
  if (schema.feature_template.empty()) settle_tokens(*data.examples, schema);
  add_token_features(*data.examples, schema);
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

void define_schema(py::module_& module) {
  py::class_<TableColumn>(module, "Column")
      .def(py::init([](std::string name, std::optional<std::vector<std::string>> categories) {
        return TableColumn{std::move(name), categories ? TableColumn::Kind::category : TableColumn::Kind::number,
                           std::move(categories).value_or(std::vector<std::string>())};
      }))
      .def_readonly("name", &TableColumn::name)
      .def_property_readonly("is_text",
                             [](const TableColumn& column) { return column.kind == TableColumn::Kind::category; })
      .def_readonly("categories", &TableColumn::categories);
  py::class_<Schema>(module, "Schema")
      .def(py::init(
          [](std::string format) { return Schema{.format = std::move(format), .has_literal_alphabet = true}; }))
      .def_readonly("format", &Schema::format)
      .def_readwrite("fields", &Schema::fields)
      .def_readwrite("label", &Schema::label)
      .def_readonly("unknown", &Schema::unknown)
      .def_readwrite("label_is_text", &Schema::label_is_text)
      .def_readwrite("feature_template", &Schema::feature_template)
      .def_readwrite("columns_before_label", &Schema::columns_before_label)
      .def_readwrite("columns", &Schema::columns);
}

}  // namespace

void define_data(py::module_& module) {
  define_schema(module);
  py::class_<LentRows>(module, "Rows")
      .def_static("dense", dense_rows)
      .def_static("sparse", sparse_rows)
      .def_static("named", [](const py::iterable& examples) { return DictReader().read(examples); })
      .def_static("empty", [](std::size_t count) { return LentRows{Rows::empty(count)}; });
  py::class_<Data>(module, "Data")
      .def(py::init(&make_data))
      .def("set_text", set_text)
      .def("set_unknown", [](const Data& data, const std::string& label) { data.examples->unknown = label; })
      .def("apply_template", apply_template)
      .def("set_edges", set_edges)
      .def("set_unscaled",
           [](const Data& data, std::vector<IdRange> ids) {
             data.examples->is_table = true;
             data.examples->feature_groups.one_hot = std::move(ids);
           })
      .def("trees", [](const Data& data, const std::vector<std::string>& labels) {
        return with_predictions(*data.examples, {.format = "brackets"}, labels);
      });
  module.def("tree_labels", tree_labels);
  module.def("count_distinct", count_distinct);
}

}  // namespace ssvm::python
