// Named columns and rows of text, whatever the syntax of their file.
#pragma once

#include <functional>
#include <ssvm/csv.hpp>

#include "readers/schema.hpp"

namespace ssvm {

struct TextRow : csv::Record {
  std::size_t column_of(std::size_t cell) const { return columns ? (*columns)[cell] : cell; }
  const std::string& at(std::size_t column) const;

  std::optional<std::vector<std::size_t>> columns = {};  // of the cells, ascending, if those that are 0 are left out
  std::optional<double> weight = {};
};

struct TextTable {
  enum class Type : std::uint8_t { number, flag, text };

  std::size_t width() const { return names.size(); }
  std::string where(std::size_t line) const { return source + ":" + std::to_string(lines_before + line); }
  /// The cell with a decimal point and no marks between its thousands, if it is a number.
  std::optional<std::string> plain(const std::string& cell) const;
  std::optional<double> number(const std::string& cell) const;
  /// An empty cell, or one of the usual marks for it. A file that declares its types has only one.
  bool lacks(std::string_view cell) const;

  std::string source;
  char separator = ',';
  std::string decimal = "auto";
  std::size_t lines_before = 0;  // in a stream of which its text is a part
  std::size_t first_line = 1;    // of the header, or else of the first row
  bool has_header = false;
  std::vector<std::string> names = {};  // else 1, 2, ...; empty for a column of row names or of nothing
  std::vector<Type> types = {};         // if the file declares them
  std::vector<std::string> notes = {};
  /// A row's cells may all be empty.
  std::function<void(const std::function<void(const TextRow&)>&)> for_each_row = {};
};

/// Whether `mark` stands between groups of three digits, as in 1,200.
bool groups_thousands(std::string_view cell, char mark);

}  // namespace ssvm
