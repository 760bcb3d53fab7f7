#include "readers/tokens.hpp"

#include <algorithm>
#include <set>
#include <ssvm/labels.hpp>

#include "readers/feature_template.hpp"
#include "readers/word_vectors.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

bool numbers_its_tokens(const Dataset& data) {
  const double first = to_number(data.text[0]).value_or(-1);
  for (std::size_t e = 0; e < data.size(); ++e) {
    for (std::size_t line = data.example_start[e]; line < data.example_start[e + 1]; ++line) {
      if (to_number(data.text[line * data.fields]) != first + static_cast<double>(line - data.example_start[e]))
        return false;
    }
  }
  return true;
}

/// The data's text has no field for the label.
std::size_t field_of(std::size_t column, const Schema& schema) {
  return column > label_column(schema) ? column - 1 : column;
}

std::string name_of(std::size_t column, const Schema& schema) {
  return schema.token_fields.empty() ? std::to_string(column + 1) : schema.token_fields[column];
}

/// Fractions prove a column to hold quantities. Whole numbers may as well be codes, as those of clusters are.
bool holds_quantities(Dataset& data, std::size_t column, const Schema& schema) {
  const std::string name = name_of(column, schema);
  if (std::ranges::count(schema.numeric, name) > 0) return true;
  if (std::ranges::count(schema.categorical, name) > 0) return false;
  constexpr std::size_t few = 10;
  std::set<const char*> cells;  // equal texts share their address
  const std::size_t field = field_of(column, schema);
  for (std::size_t line = 0; line < data.lines(); ++line) cells.insert(data.text[line * data.fields + field]);
  std::erase_if(cells, stands_for_no_number);
  const auto numbers = static_cast<std::size_t>(
      std::ranges::count_if(cells, [](const char* cell) { return to_number(cell).has_value(); }));
  const bool has_fractions =
      std::ranges::any_of(cells, [](std::string_view cell) { return cell.find('.') < cell.size(); });
  if (numbers == cells.size() && has_fractions) return true;
  if (numbers > few && 2 * numbers > cells.size()) {
    data.notes.push_back(
        Note::warning("{}: the {} different numbers in column {} are read as text; name it in data.numeric if they "
                      "are quantities, or in data.categorical",
                      data.source, numbers, name));
  }
  return false;
}

void doubt_long_tokens(Dataset& data, std::size_t field) {
  std::size_t phrases = 0;
  for (std::size_t line = 0; line < data.lines(); ++line) {
    if (std::ranges::count(std::string_view(data.text[line * data.fields + field]), ' ') > 2) ++phrases;
  }
  if (2 * phrases <= data.lines()) return;
  data.notes.push_back(Note::warning(
      "{}: most tokens are whole sentences, and the words inside a token are no features", data.where(0)));
}

void require_columns(const std::vector<std::string>& listed, const char* key, const std::vector<std::string>& names,
                     const Dataset& data) {
  for (const std::string& name : listed) {
    if (std::ranges::count(names, name) == 0)
      refuse("{}: {} names {}, and the columns that give features are {}", data.where(0), key, cite(name), join(names));
  }
}

}  // namespace

std::size_t label_column(const Schema& schema) {
  if (!schema.token_fields.empty()) return schema.token_fields.size();
  return static_cast<std::size_t>(to_number(schema.label).value_or(schema.fields)) - 1;
}

std::optional<std::string> settle_tokens(Dataset& data, Schema& schema) {
  const std::size_t label = label_column(schema);
  const std::size_t skipped = data.fields > 1 && label > 0 && numbers_its_tokens(data) ? 1 : 0;
  schema.word_field = skipped;
  if (schema.vectors) std::ranges::copy(schema.vectors->notes(), std::back_inserter(data.notes));
  if (!schema.feature_template.empty()) {
    if (!schema.numeric.empty()) refuse("data.numeric is for the usual features; in a template, %n gives a number");
    return std::nullopt;
  }
  // What follows the label is often derived from it, as an annotator's name or a second layer of tags is.
  const std::size_t first = label > skipped ? skipped : label + 1;
  const std::size_t end = label > skipped ? label : schema.fields;
  Subset of_text;
  Subset of_numbers;
  std::vector<std::string> names;
  for (std::size_t column = first; column < end; ++column) {
    auto& columns = holds_quantities(data, column, schema) ? of_numbers : of_text;
    columns.push_back(column);
    names.push_back(name_of(column, schema));
  }
  require_columns(schema.numeric, "data.numeric", names, data);
  require_columns(schema.categorical, "data.categorical", names, data);
  schema.feature_template = FeatureTemplate::usual(of_text, of_numbers);
  if (!of_text.empty()) {
    schema.word_field = field_of(of_text.front(), schema);
    doubt_long_tokens(data, schema.word_field);
  }
  const std::string used =
      first + 1 == end ? fmt::format("column {}", end) : fmt::format("columns {} to {}", first + 1, end);
  return of_numbers.empty() ? used : fmt::format("{}, {} of them numeric", used, of_numbers.size());
}

void add_token_features(Dataset& data, const Schema& schema) {
  FeatureTemplate(schema.feature_template, schema.template_source, data.fields, label_column(schema)).apply_to(data);
  if (!schema.vectors) return;
  if (schema.word_field >= data.fields) refuse("{}: the tokens lack the column of words", data.where(0));
  if (const std::size_t lacking = schema.vectors->add_to(data, schema.word_field); lacking > 0)
    data.notes.push_back(
        Note::remark("{}: {} of {} have no vector", data.source, lacking, count_of(data.lines(), "token")));
}

}  // namespace ssvm
