#include "readers/column_survey.hpp"

#include "support/dates.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using Kind = TableColumn::Kind;
using Type = TextTable::Type;

/// Whether a cell is a number but for a unit, grouping marks or the like.
bool resembles_number(std::string_view cell) {
  std::string bare;
  std::ranges::copy_if(cell, std::back_inserter(bare), [](unsigned char c) {
    return c < 0x80 && std::string_view("$%,.' ()").find(c) == std::string_view::npos;
  });
  const auto is_letter = [](unsigned char c) { return c >= 0xC3 && c != 0xE2; };  // not €, £, − or a hard space
  return (to_number(bare) && std::ranges::none_of(cell, is_letter)) ||
         has_word("nan inf -inf +inf infinity -infinity", lower_case(cell));
}

/// Strings of whole numbers were made so on purpose, unless a mark for a missing value has kept them from being
/// numbers.
bool holds_numbers_as_codes(const ColumnSurvey& column) {
  return column.type == Type::string && column.numbers > 0 && column.typed + column.fractions + column.marks == 0;
}

/// Numbers beside words may be codes or ranges. Many different ones are more likely measurements with some bad cells.
bool holds_categories(const ColumnSurvey& column) {
  constexpr std::size_t few = 10;
  const auto like_numbers = static_cast<std::size_t>(std::ranges::count_if(column.values, resembles_number));
  const std::size_t others = column.values.size() - like_numbers;
  if (column.words > column.numbers + column.lookalikes) return like_numbers <= std::max(few, others);
  if (column.type == Type::string && column.fractions + column.lookalikes == 0) return like_numbers <= few;
  return column.numbers == 0 && column.words > 0 && like_numbers <= others;
}

}  // namespace

void ColumnSurvey::add(const TextTable& table, Cell cell, std::size_t column, std::size_t line) {
  if (const std::optional<double> value = table.number(cell)) {
    const bool is_whole = *value == std::floor(*value);
    if (numbers == 0 ? is_whole : *value == last + 1) ++steps;
    if (!is_whole) ++fractions;
    if (cell.is_typed()) ++typed;
    last = *value;
    ++numbers;
  } else if (table.lacks(cell, column)) {
    if (!cell.empty()) ++marks;
  } else {
    const std::string text = cell.spelling();
    if (is_numeric()) first_odd = fmt::format("{}: {}", table.where(line), cite(text));
    if (dates == words + lookalikes && to_date(text)) ++dates;
    ++(resembles_number(text) ? lookalikes : words);
  }
}

std::optional<Kind> ColumnSurvey::kind() const {
  if (asked) return asked;
  if (type == Type::category) return Kind::category;
  if (type == Type::date) return Kind::date;
  if (is_numeric()) return holds_numbers_as_codes(*this) ? Kind::category : Kind::number;
  if (type == Type::number || type == Type::flag) return std::nullopt;
  if (numbers == 0 && dates == words + lookalikes) return Kind::date;
  return holds_categories(*this) ? std::optional(Kind::category) : std::nullopt;
}

std::size_t survey(const TextTable& table, const std::vector<std::string>& names, std::vector<ColumnSurvey>& surveys) {
  std::size_t rows = 0;
  table.for_each_row([&](const TextRow& row) {
    if (!table.is_padding(row)) ++rows;
    for (std::size_t k = 0; k < row.cells.size(); ++k) {
      const std::size_t c = row.column_of(k);
      if (c > 0 && table.names[c].empty() && !row.cell(k).empty())
        refuse("{}: column {} holds data but has no name", table.where(row.line), c + 1);
      if (!names[c].empty()) surveys[c].add(table, row.cell(k), c, row.line);
    }
  });
  std::vector<std::size_t> listed;
  for (std::size_t c = 0; c < names.size(); ++c) {
    const bool may_be_text = !surveys[c].asked && !surveys[c].is_numeric();
    if (!names[c].empty() && (may_be_text || surveys[c].kind() == Kind::category)) listed.push_back(c);
  }
  if (listed.empty()) return rows;
  table.for_each_row([&](const TextRow& row) {
    for (const std::size_t c : listed) {
      if (table.lacks_text(row.at(c), c)) continue;
      const auto [value, is_new] = surveys[c].values.insert(row.at(c).spelling());
      if (is_new) require_utf8(*value, table.where(row.line));
    }
  });
  return rows;
}

}  // namespace ssvm
