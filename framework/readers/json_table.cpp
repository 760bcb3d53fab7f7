#include "readers/json_table.hpp"

#include <memory>
#include <unordered_map>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// What all the records show of one field.
struct FieldSurvey {
  void add(const JsonField& field, std::size_t line) {
    has_strings = has_strings || std::ranges::any_of(field.values, &JsonValue::is_string);
    if (!field.is_list) return;
    if (!length) length = field.values.size();
    if (length != field.values.size() && first_odd_line == 0) first_odd_line = line;
    for (const JsonValue& value : field.values) {
      has_fractions = has_fractions || value.number > std::floor(value.number);
      has_only_flags = has_only_flags && (value.number == 0 || std::abs(value.number) == 1);
    }
  }

  std::string name;
  std::optional<std::size_t> length = {};  // of its first list
  std::size_t first_odd_line = 0;          // with a list of another length
  bool has_strings = false, has_fractions = false, has_only_flags = true;
  bool is_spread = false;  // over a column for each place of its list
  std::size_t first_column = 0;
};

std::string column_name(const FieldSurvey& field, std::size_t place) {
  return fmt::format("{}[{}]", field.name, place);
}

/// A list of labels is a set, unless it is a row of indicators.
void settle_label(FieldSurvey& label, const std::string& where, Schema& schema) {
  if (!label.length) return;
  if (label.has_fractions)
    refuse("{}: the field {} is a list of fractions, and so no label; set data.label", where, cite(label.name));
  label.is_spread = label.has_only_flags && label.first_odd_line == 0 && *label.length > 1;
  if (!schema.has_label_sets) schema.has_label_sets = true;
  if (!label.is_spread) return;
  schema.label.clear();
  for (std::size_t place = 0; place < *label.length; ++place) schema.labels.push_back(column_name(label, place));
}

void settle_lists(std::vector<FieldSurvey>& fields, const std::string& where, Schema& schema) {
  const std::string label = schema.label.empty() && schema.labels.empty() ? fields.back().name : schema.label;
  for (FieldSurvey& field : fields) {
    const auto is_in = [&](const std::vector<std::string>& names) { return std::ranges::count(names, field.name) > 0; };
    if (field.name == label) {
      settle_label(field, where, schema);
    } else {
      field.is_spread = field.length && !field.has_strings && !is_in(schema.ignored) && !is_in(schema.words);
    }
  }
}

bool was_spread(const FieldSurvey& field, const Schema& schema) {
  const std::string first = column_name(field, 0);
  return field.length && (std::ranges::count(schema.columns, first, &TableColumn::name) > 0 ||
                          std::ranges::count(schema.labels, first) > 0);
}

void put(const JsonField& field, const FieldSurvey& survey, const char* separator, TextRow& row) {
  if (field.is_list && !survey.is_spread) {
    std::vector<std::string> texts;
    std::ranges::transform(field.values, std::back_inserter(texts), &JsonValue::text);
    row.cells[survey.first_column] = join(texts, separator);
    return;
  }
  for (std::size_t place = 0; place < field.values.size(); ++place) {
    row.cells[survey.first_column + place] = field.values[place].text;
    row.numbers[survey.first_column + place] = field.values[place].number;
  }
}

void lay_out(std::vector<FieldSurvey>& fields, TextTable& table) {
  for (FieldSurvey& field : fields) {
    if (field.is_spread && (field.first_odd_line > 0 || field.length == 0)) {
      refuse(
          "{}: the lists in {} differ in length, or are empty, so they make no columns; name the field in data.label "
          "or data.ignore",
          table.where(std::max(field.first_odd_line, table.first_line)), cite(field.name));
    }
    if (field.is_spread) table.field_facts.lengths["the field " + cite(field.name)] = field.length.value_or(0);
    field.first_column = table.width();
    for (std::size_t place = 0; place < (field.is_spread ? field.length.value_or(0) : 1); ++place) {
      table.names.push_back(field.is_spread ? column_name(field, place) : field.name);
      table.types.push_back(field.has_strings ? TextTable::Type::string : TextTable::Type::any);
    }
  }
}

}  // namespace

TextTable json_table(const std::vector<JsonRecord>& records, const std::string& source, Schema& schema,
                     Purpose purpose) {
  std::vector<FieldSurvey> fields;
  std::unordered_map<std::string, std::size_t> places;
  for (const JsonRecord& record : records) {
    for (const JsonField& field : record.fields) {
      const auto [place, is_new] = places.try_emplace(field.name, fields.size());
      if (is_new) fields.push_back({field.name});
      fields[place->second].add(field, record.line);
    }
  }
  if (fields.empty()) return {.source = source};
  TextTable table{.source = source, .first_line = records.front().line, .has_header = true};
  // A field that only later lines have must not pass for the label, which is the last.
  if (const auto& first = records.front().fields; !first.empty()) {
    std::rotate(fields.begin() + std::ssize(first) - 1, fields.begin() + std::ssize(first), fields.end());
    for (std::size_t place = 0; place < fields.size(); ++place) places[fields[place].name] = place;
  }
  const std::string label = schema.label.empty() ? fields.back().name : schema.label;
  if (purpose == Purpose::training) {
    settle_lists(fields, table.where(table.first_line), schema);
  } else {
    for (FieldSurvey& field : fields) field.is_spread = was_spread(field, schema);
  }
  lay_out(fields, table);

  const auto rows = std::make_shared<std::vector<TextRow>>();
  for (const JsonRecord& record : records) {
    TextRow& row = rows->emplace_back(
        TextRow{{record.line, std::vector<std::string>(table.width())}, std::vector<double>(table.width(), NAN)});
    for (const JsonField& field : record.fields)
      put(field, fields[places[field.name]], field.name == label ? "," : " ", row);
  }
  table.for_each_row = [rows](const auto& visit) { std::ranges::for_each(*rows, visit); };
  return table;
}

}  // namespace ssvm
