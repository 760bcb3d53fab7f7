#pragma once

#include <set>

#include "readers/text_table.hpp"

namespace ssvm {

/// What a column's cells show.
struct ColumnSurvey {
  void add(const TextTable& table, Cell cell, std::size_t column, std::size_t line);

  bool is_numeric() const { return words + lookalikes == 0; }
  /// None if it mixes measurements with text.
  std::optional<TableColumn::Kind> kind() const;

  TextTable::Type type = TextTable::Type::any;
  std::optional<TableColumn::Kind> asked = {};  // by the user
  std::size_t numbers = 0, lookalikes = 0, words = 0;
  std::size_t typed = 0, fractions = 0;  // among the numbers
  std::size_t dates = 0;                 // among the others
  std::size_t marks = 0;                 // for a missing value, other than an empty cell
  std::size_t steps = 0;                 // whole numbers that are one more than the last
  double last = 0;
  std::string first_odd;         // the place and text of the first cell that is no number
  std::set<std::string> values;  // unless it holds quantities
};

/// Fills the surveys of the columns that have one of `names`, and returns the number of rows.
std::size_t survey(const TextTable& table, const std::vector<std::string>& names, std::vector<ColumnSurvey>& surveys);

}  // namespace ssvm
