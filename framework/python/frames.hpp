#pragma once

#include "python/binding.hpp"
#include "readers/text_table.hpp"

namespace ssvm::python {

/// The cells of data frames, with what their types say of them. The readers of tables make all else of that.
class Frame {
 public:
  /// The rows of each of `frames` in turn, which give a column for each of `names`. `rules` is as in Schema.
  Frame(std::vector<std::string> names, const py::list& frames, int rules);

  /// Its rows are the lines of `examples`. Both must outlive the table. Only a kernel's strings keep their outer
  /// spaces.
  TextTable table(const Dataset& examples, const std::string& text_column) const;

 private:
  struct Column {
    TextTable::Type type = TextTable::Type::any;
    std::vector<double> numbers;
    std::vector<std::string> texts;  // there may be fewer
  };

  void append(const py::object& cells, Column& column) const;
  void append_object(py::handle cell, Column& column) const;

  std::vector<std::string> names_;
  std::vector<Column> columns_;
  int rules_;
};

}  // namespace ssvm::python
