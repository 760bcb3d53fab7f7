#include "readers/text_table.hpp"

#include <fmt/format.h>

#include <array>

#include "support/text.hpp"

namespace ssvm {

std::string Cell::spelling() const {
  return text.empty() && is_typed() ? fmt::format("{}", number) : std::string(text);
}

Cell TextRow::at(std::size_t column) const {
  if (!columns) return cell(column);
  const auto found = std::ranges::lower_bound(*columns, column);
  return found != columns->end() && *found == column ? cell(found - columns->begin()) : Cell{"0"};
}

std::optional<std::string> TextTable::plain(std::string_view cell) const {
  std::string text(cell);
  if (decimal != "auto") {
    const char grouping = decimal == "comma" ? '.' : ',';
    const std::string_view whole = cell.substr(0, cell.find(decimal == "comma" ? ',' : '.'));
    if (groups_thousands(whole, grouping)) std::erase(text, grouping);
    if (text.find(grouping) != std::string::npos) return std::nullopt;
  }
  if (decimal == "comma" || separator != ',') std::ranges::replace(text, ',', '.');
  return to_number(text) ? std::optional(text) : std::nullopt;
}

std::optional<double> TextTable::number(Cell cell) const {
  if (cell.is_typed()) return std::isfinite(cell.number) ? std::optional(cell.number) : std::nullopt;
  if (decimal != "comma" && cell.text.find(',') == std::string::npos) return to_number(cell.text);
  return to_number(plain(cell.text).value_or(""));
}

bool TextTable::lacks(Cell cell, std::size_t column) const {
  if (cell.is_typed()) return false;
  if (type(column) != Type::any && type(column) != Type::string) return cell.empty();
  constexpr std::array<std::string_view, 12> marks{"",     "?",    "NA",   "N/A", "n/a", "#N/A",
                                                   "<NA>", "NULL", "null", "NaN", "nan", "None"};
  return std::ranges::count(marks, cell.text) > 0;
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
