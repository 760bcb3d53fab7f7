#include "python/frames.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm::python {
namespace {

using Type = TextTable::Type;

bool is_missing(py::handle cell) {
  const std::string_view type = Py_TYPE(cell.ptr())->tp_name;
  return cell.is_none() || type.ends_with("NAType") || type.ends_with("NaTType");
}

}  // namespace

Frame::Frame(std::vector<std::string> names, const py::list& frames, int rules)
    : names_(std::move(names)), columns_(names_.size()), rules_(rules) {
  for (const py::handle frame : frames) {
    for (std::size_t c = 0; c < names_.size(); ++c) {
      const py::object cells = frame[py::str(names_[c])];
      if (!py::hasattr(cells, "dtype")) refuse("X: two columns are called {}", cite(names_[c]));
      append(cells, columns_[c]);
    }
  }
}

void Frame::append(const py::object& cells, Column& column) const {
  const py::module_ numpy = py::module_::import("numpy");
  const std::string type = lower_case(std::string(py::str(cells.attr("dtype"))));
  const bool is_categorical = type.starts_with("categor") || type.starts_with("enum");
  const bool is_time = type.starts_with("datetime") || type.starts_with("timedelta");
  // A model of version 2 took a time as its count of ticks.
  py::object values = numpy.attr("asarray")(cells, is_time && rules_ < 3 ? py::object(py::str("float64")) : py::none());
  const char kind = values.attr("dtype").attr("kind").cast<char>();
  if (kind == 'c') throw py::type_error("X: complex numbers are not supported");
  if (is_categorical) column.type = Type::category;
  if (is_categorical || std::string_view("iufmM").find(kind) == std::string_view::npos) {
    column.texts.resize(column.numbers.size());
    for (const py::handle cell : cells) append_object(cell, column);
    return;
  }
  if (kind == 'M') {
    column.type = Type::date;
    values = values - numpy.attr("datetime64")(0, "ms");
  }
  if (kind == 'M' || kind == 'm') values = values / numpy.attr("timedelta64")(1, "ms");
  const Array<double> numbers(values);
  column.numbers.insert(column.numbers.end(), numbers.data(), numbers.data() + numbers.size());
}

void Frame::append_object(py::handle cell, Column& column) const {
  double& number = column.numbers.emplace_back(NAN);
  std::string& text = column.texts.emplace_back();
  if (is_missing(cell)) return;
  if (py::isinstance<py::str>(cell)) {
    if (column.type == Type::any) column.type = Type::string;
    text = py::str(cell);
    return;
  }
  if (py::hasattr(cell, "ndim") && cell.attr("ndim").cast<int>() > 0) {
    refuse("X: row {} of the column {} holds an array; give each of its numbers a column", column.numbers.size() - 1,
           cite(names_[&column - columns_.data()]));
  }
  if (py::hasattr(cell, "__float__")) {
    number = cell.cast<double>();
    if (std::isnan(number)) return;
  }
  text = py::str(cell);
}

TextTable Frame::table(const Dataset& examples, const std::string& text_column) const {
  TextTable table{.source = "X", .first_line = 0, .has_header = true, .has_labels = false, .names = names_};
  for (const Column& column : columns_) {
    if (column.numbers.size() != examples.lines()) refuse("X: its columns differ in length");
    table.types.push_back(column.type);
  }
  table.locate = [&examples](std::size_t line) {
    if (line == 0) return std::string("X");
    const std::size_t e = std::ranges::lower_bound(examples.example_start, line) - examples.example_start.begin() - 1;
    return examples.where(e, line - 1 - examples.example_start[e]);
  };
  table.for_each_row = [this, text_column, count = examples.lines()](const auto& visit) {
    TextRow row{{0, std::vector<std::string>(columns_.size())}, std::vector<double>(columns_.size())};
    for (std::size_t r = 0; r < count; ++r) {
      row.line = r + 1;
      for (std::size_t c = 0; c < columns_.size(); ++c) {
        const Column& column = columns_[c];
        row.numbers[c] = column.numbers[r];
        if (column.texts.empty()) continue;
        const std::string_view text = r < column.texts.size() ? column.texts[r] : std::string_view();
        row.cells[c] = rules_ < 3 || names_[c] == text_column ? text : trim(text);
      }
      visit(row);
    }
  };
  return table;
}

}  // namespace ssvm::python
