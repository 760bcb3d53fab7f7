#include "readers/table_features.hpp"

#include "readers/names.hpp"
#include "support/dates.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"

namespace ssvm {

namespace {

using Kind = TableColumn::Kind;

constexpr std::uint64_t ids_per_text = 1ULL << 48U;

std::vector<std::string> words_and_pairs(std::string_view text) {
  std::vector<std::string> terms = unicode::words_of(text);
  const std::size_t count = terms.size();
  for (std::size_t k = 1; k < count; ++k) terms.push_back(terms[k - 1] + ' ' + terms[k]);
  return terms;
}

std::vector<std::string> runs_of_letters(std::string_view text, std::size_t length) {
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (characters(text.substr(at, 1)) == 1) starts.push_back(at);
  }
  starts.push_back(text.size());
  std::vector<std::string> runs;
  for (std::size_t k = 0; k + length < starts.size(); ++k)
    runs.emplace_back(text.substr(starts[k], starts[k + length] - starts[k]));
  return runs;
}

/// As <ssvm/abi.h> has a string. A model then keeps its support strings as it does any rows.
void add_bytes(std::string_view text, std::vector<Feature>& row) {
  for (std::size_t k = 0; k < text.size(); ++k) row.push_back({k + 1, static_cast<unsigned char>(text[k]) + 1.0});
}

}  // namespace

std::vector<IdRange> ids_of_columns(const Schema& schema) {
  std::vector<IdRange> ranges;
  std::uint64_t next = 1;
  std::uint64_t next_of_text = ids_per_text;
  for (const TableColumn& column : schema.columns) {
    std::uint64_t& first = column.is_counted() ? next_of_text : next;
    const std::uint64_t count = column.is_counted()             ? ids_per_text
                                : column.kind == Kind::category ? column.categories.size()
                                                                : 1;
    ranges.emplace_back(first, first + count);
    first += count;
  }
  return ranges;
}

TableFeatures::TableFeatures(const TextTable& table, const Schema& schema, Purpose purpose, DecimalMarks& marks)
    : table_(table), schema_(schema), marks_(marks) {
  if (purpose == Purpose::training && has_hashed_features(schema)) names_ = feature_names(schema);
  for (const IdRange& ids : ids_of_columns(schema)) {
    const TableColumn& column = schema.columns[columns_.size()];
    Column& own = columns_.emplace_back(Column{ids.first});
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
  if (known.kind != Kind::text && !known.is_counted())
    return row.push_back({columns_[column].first_id, quantity_in(cell, at, column, line)});
  if (cell.empty()) ++columns_[column].gaps;
  require_utf8(cell.text, table_.where(line));
  if (known.kind == Kind::text) return add_bytes(cell.spelling(), row);
  add_counts(cell.spelling(), column, row);
}

/// The row's collector adds up those that recur.
void TableFeatures::add_counts(const std::string& text, std::size_t column, std::vector<Feature>& row) {
  const TableColumn& known = schema_.columns[column];
  for (const std::string& term :
       known.kind == Kind::words ? words_and_pairs(text) : runs_of_letters(text, schema_.letters_length)) {
    const std::uint64_t id = columns_[column].first_id + hash(term) % ids_per_text;
    row.push_back({id, 1});
    if (names_ && !names_->contains(id)) names_->emplace(id, known.name + ':' + term);
  }
}

void TableFeatures::add_category(Cell cell, std::size_t at, std::size_t column, std::vector<Feature>& row) {
  const std::vector<std::string>& categories = schema_.columns[column].categories;
  auto& [first_id, gaps, by_value] = columns_[column];
  const auto same = std::ranges::lower_bound(categories, cell.text);
  if (same != categories.end() && *same == cell.text) return row.push_back({first_id + (same - categories.begin()), 1});
  if (schema_.rules >= 4 ? table_.lacks_text(cell, at) : table_.lacks(cell, at)) {
    ++gaps;
    return;
  }
  // A column of codes that has lost a cell comes back from many programs as 1.0 for 1.
  const std::optional<double> value = table_.has_declarations ? std::nullopt : value_of(cell);
  if (value && by_value.contains(*value)) return row.push_back({first_id + by_value.at(*value), 1});
  constexpr std::uint64_t never_seen = 1ULL << 63U;
  row.push_back({hash(cell.spelling(), first_id) | never_seen, 1});
}

/// NaN if it is missing.
double TableFeatures::quantity_in(Cell cell, std::size_t at, std::size_t place, std::size_t line) {
  const TableColumn& column = schema_.columns[place];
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
    ++columns_[place].gaps;
    return NAN;
  }
  if (column.kind == Kind::date)
    refuse("{}: {} in the column {} is no date such as 2020-01-31", table_.where(line), cite(cell.spelling()),
           cite(column.name));
  refuse("{}: {} in the numeric column {} is not a plain, finite number; write a missing value as NA or leave it empty",
         table_.where(line), cite(cell.spelling()), cite(column.name));
}

void TableFeatures::describe(Dataset& data) && {
  std::size_t missing = 0;
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    const TableColumn& column = schema_.columns[c];
    const std::uint64_t first = columns_[c].first_id;
    if (const std::size_t gaps = columns_[c].gaps; gaps > 0) {
      data.field_facts.gaps["the column " + cite(column.name)] =
          static_cast<double>(gaps) / static_cast<double>(data.lines());
      missing += column.is_counted() || column.kind == Kind::text ? 0 : gaps;
    }
    if (column.kind == Kind::category)
      data.feature_groups.one_hot.emplace_back(first, first + column.categories.size());
    if (column.is_counted()) data.feature_groups.counts.emplace_back(first, first + ids_per_text);
    if (column.kind == Kind::words) data.feature_groups.words.emplace_back(first, first + ids_per_text);
  }
  if (names_) data.attribute_names = std::make_shared<FeatureNames>(std::move(*names_));
  if (missing == 0) return;
  data.notes.push_back(
      Note::remark("{}: {} filled: a number with its column's training mean, a text with none of its values",
                   data.source, count_of(missing, "missing cell")));
}

}  // namespace ssvm
