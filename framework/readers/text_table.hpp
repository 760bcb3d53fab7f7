// Named columns and rows of cells, whatever the syntax of their file, or the program that holds them.
#pragma once

#include <functional>
#include <ssvm/csv.hpp>

#include "data/dataset.hpp"
#include "readers/schema.hpp"
#include "support/note.hpp"

namespace ssvm {

/// A column of this name is the label, unless another is asked for.
inline constexpr const char* usual_label = "label";

/// Text, or a number that its source has typed, or both. With neither, it is missing.
struct Cell {
  bool is_typed() const { return !std::isnan(number); }
  bool empty() const { return text.empty() && !is_typed(); }
  /// Its text, or else its number written out.
  std::string spelling() const;

  std::string_view text;
  double number = NAN;
};

struct TextRow : csv::Record {
  std::size_t column_of(std::size_t place) const { return columns ? (*columns)[place] : place; }
  Cell cell(std::size_t place) const { return {cells[place], numbers.empty() ? NAN : numbers[place]}; }
  Cell at(std::size_t column) const;

  std::vector<double> numbers = {};                      // beside the cells, if the source has types
  std::optional<std::vector<std::size_t>> columns = {};  // of the cells, ascending, if those that are 0 are left out
  std::optional<double> weight = {};
};

struct TextTable {
  /// What the source says of a column.
  enum class Type : std::uint8_t {
    any,     // nothing: the cells must show what it is
    string,  // likewise, but its cells were stored as strings where they could have been numbers
    number,
    flag,  // 0 or 1
    date,  // in milliseconds since 1970
    category
  };

  std::size_t width() const { return names.size(); }
  Type type(std::size_t column) const { return types.empty() ? Type::any : types[column]; }
  std::string where(std::size_t line) const {
    return locate ? locate(line) : source + ":" + std::to_string(lines_before + line);
  }
  /// The text with a decimal point and no marks between its thousands, if it is a number.
  std::optional<std::string> plain(std::string_view cell) const;
  std::optional<double> number(Cell cell) const;
  /// An empty cell, or one of the usual marks for it. A column of a declared type has no marks.
  bool lacks(Cell cell, std::size_t column) const;
  /// Likewise where text is wanted. A source with types has a missing value of its own, so its "NA" is a string.
  bool lacks_text(Cell cell, std::size_t column) const { return types.empty() ? lacks(cell, column) : cell.empty(); }
  /// Whether it is only an empty line of text.
  bool is_padding(const TextRow& row) const { return types.empty() && csv::is_blank(row); }

  std::string source;
  char separator = ',';
  std::string decimal = "auto";
  std::size_t lines_before = 0;  // in a stream of which its text is a part
  std::size_t first_line = 1;    // of the header, or else of the first row
  bool has_header = false;
  bool has_labels = true;                 // else they come apart from it, as Python's do
  bool has_declarations = false;          // of every column's type, as ARFF has
  std::vector<std::string> labels = {};   // as Schema has them, if the source names any
  std::vector<std::string> names = {};    // else 1, 2, ...; empty for a column of row names or of nothing
  std::vector<Type> types = {};           // empty for plain text
  std::vector<std::string> objects = {};  // in JSON, the path of the object that each column is a field of
  Notes notes = {};
  FieldFacts field_facts = {};  // those that the columns alone do not show
  /// A row's cells may all be empty.
  std::function<void(const std::function<void(const TextRow&)>&)> for_each_row = {};
  std::function<std::string(std::size_t line)> locate = {};  // for a source that is no file
};

/// Whether `mark` stands between groups of three digits, as in 1,200.
bool groups_thousands(std::string_view cell, char mark);

}  // namespace ssvm
