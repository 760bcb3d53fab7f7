#include "readers/table_features.hpp"

#include "support/dates.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ssvm {

using Kind = TableColumn::Kind;

TableFeatures::TableFeatures(const TextTable& table, const Schema& schema, DecimalMarks& marks)
    : table_(table), schema_(schema), marks_(marks) {
  std::uint64_t id = 1;
  for (const TableColumn& column : schema.columns) {
    Column& own = columns_.emplace_back(Column{id});
    id += column.kind == Kind::category ? column.categories.size() : 1;
    for (std::size_t k = 0; k < column.categories.size(); ++k) {
      if (const std::optional<double> value = value_of({column.categories[k]})) own.by_value.emplace(*value, k);
    }
  }
}

std::optional<double> TableFeatures::value_of(Cell cell) const {
  if (const std::optional<double> number = table_.number(cell)) return number;
  const std::string word = lower_case(cell.text);
  if (word == "true") return 1;
  if (word == "false") return 0;
  return std::nullopt;
}

void TableFeatures::add(Cell cell, std::size_t at, std::size_t column, std::size_t line, std::vector<Feature>& row) {
  const TableColumn& known = schema_.columns[column];
  if (known.kind == Kind::category) return add_category(cell, at, column, row);
  row.push_back({columns_[column].first_id, quantity_in(cell, at, known, line)});
}

void TableFeatures::add_category(Cell cell, std::size_t at, std::size_t column, std::vector<Feature>& row) {
  const std::vector<std::string>& categories = schema_.columns[column].categories;
  const auto& [first_id, by_value] = columns_[column];
  const auto same = std::ranges::lower_bound(categories, cell.text);
  if (same != categories.end() && *same == cell.text) return row.push_back({first_id + (same - categories.begin()), 1});
  if (table_.lacks(cell, at)) {
    ++missing_;
    return;
  }
  // A column of codes that has lost a cell comes back from many programs as 1.0 for 1.
  const std::optional<double> value = table_.has_declarations ? std::nullopt : value_of(cell);
  if (value && by_value.contains(*value)) return row.push_back({first_id + by_value.at(*value), 1});
  constexpr std::uint64_t never_seen = 1ULL << 63U;
  row.push_back({hash(cell.spelling(), first_id) | never_seen, 1});
}

/// NaN if it is missing.
double TableFeatures::quantity_in(Cell cell, std::size_t at, const TableColumn& column, std::size_t line) {
  const bool is_typed_date = table_.type(at) == TextTable::Type::date && cell.is_typed();
  std::optional<double> value;
  if (column.kind == Kind::date) {
    value = is_typed_date ? cell.number : to_date(cell.text);
  } else if (!is_typed_date) {
    value = value_of(cell);
    if (value) marks_.see(cell.text, at, line);
  }
  if (value) return *value;
  if (table_.lacks(cell, at)) {
    ++missing_;
    return NAN;
  }
  if (column.kind == Kind::date)
    refuse("{}: {} in the column {} is no date such as 2020-01-31", table_.where(line), cite(cell.spelling()),
           cite(column.name));
  refuse("{}: {} in the numeric column {} is not a plain, finite number; write a missing value as NA or leave it empty",
         table_.where(line), cite(cell.spelling()), cite(column.name));
}

void TableFeatures::describe(Dataset& data) && {
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    const TableColumn& column = schema_.columns[c];
    const std::uint64_t first = columns_[c].first_id;
    if (column.kind == Kind::category) data.one_hot_ids.emplace_back(first, first + column.categories.size());
  }
  if (missing_ == 0) return;
  data.notes.push_back(
      fmt::format("{}: {} filled: a number with its column's training mean, a text with none of its values",
                  data.source, count_of(missing_, "missing cell")));
}

}  // namespace ssvm
