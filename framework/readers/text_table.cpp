#include "readers/text_table.hpp"

#include <array>

#include "support/text.hpp"

namespace ssvm {

const std::string& TextRow::at(std::size_t column) const {
  static const std::string zero = "0";
  if (!columns) return cells[column];
  const auto found = std::ranges::lower_bound(*columns, column);
  return found != columns->end() && *found == column ? cells[found - columns->begin()] : zero;
}

std::optional<std::string> TextTable::plain(const std::string& cell) const {
  std::string text = cell;
  if (decimal != "auto") {
    const char grouping = decimal == "comma" ? '.' : ',';
    const std::string_view whole = std::string_view(cell).substr(0, cell.find(decimal == "comma" ? ',' : '.'));
    if (groups_thousands(whole, grouping)) std::erase(text, grouping);
    if (text.find(grouping) != std::string::npos) return std::nullopt;
  }
  if (decimal == "comma" || separator != ',') std::ranges::replace(text, ',', '.');
  return to_number(text) ? std::optional(text) : std::nullopt;
}

std::optional<double> TextTable::number(const std::string& cell) const {
  if (decimal != "comma" && cell.find(',') == std::string::npos) return to_number(cell);
  return to_number(plain(cell).value_or(""));
}

bool TextTable::lacks(std::string_view cell) const {
  if (!types.empty()) return cell.empty() || cell == "?";
  constexpr std::array<std::string_view, 12> marks{"",     "?",    "NA",   "N/A", "n/a", "#N/A",
                                                   "<NA>", "NULL", "null", "NaN", "nan", "None"};
  return std::ranges::count(marks, cell) > 0;
}

bool groups_thousands(std::string_view cell, char mark) {
  constexpr std::size_t group = 3;
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  if (cell.size() <= group + 1 || cell.starts_with('0')) return false;
  for (; cell.size() > group + 1; cell.remove_suffix(group + 1)) {
    if (cell[cell.size() - group - 1] != mark || !is_digits(cell.substr(cell.size() - group))) return false;
  }
  return cell.size() <= group && is_digits(cell);
}

}  // namespace ssvm
