#include "readers/json_table.hpp"

#include <map>
#include <memory>
#include <set>
#include <ssvm/labels.hpp>
#include <unordered_map>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// What all the records show of one field.
struct FieldSurvey {
  void add(const JsonField& field, std::size_t line) {
    ++lines;
    has_strings = has_strings || std::ranges::any_of(field.values, &JsonValue::is_string);
    if (!field.is_list) return;
    if (!length) length = field.values.size();
    if (length != field.values.size() && first_odd_line == 0) first_odd_line = line;
    for (const JsonValue& value : field.values) {
      has_fractions = has_fractions || value.number > std::floor(value.number);
      has_only_flags = has_only_flags && (value.number == 0 || std::abs(value.number) == 1);
    }
  }

  std::string name, object;
  std::optional<std::size_t> length = {};  // of its first list
  std::size_t lines = 0;                   // that have it
  std::size_t first_odd_line = 0;          // with a list of another length
  bool has_strings = false, has_fractions = false, has_only_flags = true;
  bool is_spread = false;  // over a column for each place of its list
  bool is_sparse = false;  // 0 where it is absent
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

/// The name of the label's field, if there is just one. An object stands for its fields, as the columns of a set.
std::string label_among(const std::vector<FieldSurvey>& fields, Schema& schema) {
  if (schema.label.empty() && schema.labels.empty() &&
      std::ranges::count(fields, usual_label, &FieldSurvey::object) > 1)
    schema.label = usual_label;
  for (const FieldSurvey& field : fields) {
    if (!schema.label.empty() && field.object == schema.label) schema.labels.push_back(field.name);
  }
  if (!schema.labels.empty() && std::ranges::count(fields, schema.label, &FieldSurvey::object) > 0)
    schema.label.clear();
  if (!schema.label.empty() || !schema.labels.empty()) return schema.label;
  const auto is_called_so = [&](const FieldSurvey& field) {
    return lower_case(field.name) == usual_label && std::ranges::count(schema.ignored, field.name) == 0 &&
           !schema.keeps(field.name);
  };
  const auto found = std::ranges::find_if(fields, is_called_so);
  return found != fields.end() ? found->name : fields.back().name;
}

/// What an absent field means. It is 0 in a nested object that holds only numbers, and not the one label.
void settle_absences(const std::vector<FieldSurvey>& fields, const std::string& label, std::size_t lines,
                     Schema& schema) {
  std::map<std::string, bool> is_sparse;
  for (const FieldSurvey& field : fields) {
    bool& sparse = is_sparse.try_emplace(field.object, !field.object.empty()).first->second;
    sparse = sparse && !field.has_strings && !field.length && field.name != label;
  }
  for (const auto& [object, sparse] : is_sparse) {
    const auto inner = is_sparse.lower_bound(object + '.');
    if (sparse && (inner == is_sparse.end() || !inner->first.starts_with(object + '.')))
      schema.sparse_objects.push_back(object);
  }
  for (const FieldSurvey& field : fields) {
    if (schema.is_in_sparse_object(field.name)) {
      if (field.lines == lines) schema.steady_keys.push_back(field.name);
    } else if (field.lines < lines && !field.length && field.name != label) {
      schema.optional_fields.push_back(field.name);
    }
  }
}

void settle_lists(std::vector<FieldSurvey>& fields, const std::string& label, const std::string& where,
                  Schema& schema) {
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

using Places = std::unordered_map<std::string, std::size_t>;

/// `listed` has the columns that every row has a cell for.
TextRow row_of(const JsonRecord& record, const std::vector<FieldSurvey>& fields, const Places& places,
               const Subset& listed, const std::string& label, int rules) {
  TextRow row{{record.line, {}}};
  Subset& columns = row.columns.emplace(listed);
  for (const JsonField& field : record.fields) {
    const FieldSurvey& survey = fields[places.at(field.name)];
    if (survey.is_sparse) columns.push_back(survey.first_column);
  }
  if (columns.size() > listed.size()) std::ranges::sort(columns);
  row.cells.resize(columns.size());
  row.numbers.resize(columns.size(), NAN);
  for (const JsonField& field : record.fields) {
    const FieldSurvey& survey = fields[places.at(field.name)];
    const std::size_t first = std::ranges::lower_bound(columns, survey.first_column) - columns.begin();
    if (field.is_list && !survey.is_spread) {
      std::vector<std::string> texts;
      std::ranges::transform(field.values, std::back_inserter(texts), &JsonValue::text);
      row.cells[first] = field.name != label ? join(texts, " ") : rules >= 4 ? set_of(texts) : join(texts, ",");
      continue;
    }
    for (std::size_t place = 0; place < field.values.size(); ++place) {
      row.cells[first + place] = field.values[place].text;
      row.numbers[first + place] = field.values[place].number;
    }
  }
  return row;
}

/// A line lacks an object of numbers if it has none of the keys that training had.
void count_gaps_in_objects(const std::vector<JsonRecord>& records, const Places& places, const Schema& schema,
                           TextTable& table) {
  std::set<std::string_view> known;
  for (const TableColumn& column : schema.columns) known.insert(column.name);
  for (const std::string& key : schema.steady_keys) {
    if (known.contains(key) && !places.contains(key)) table.field_facts.gaps["the key " + cite(key)] = 1;
  }
  for (const std::string& object : schema.sparse_objects) {
    const auto first = known.lower_bound(object + '.');
    const bool gives_features = known.empty() || (first != known.end() && first->starts_with(object + '.'));
    if (!gives_features) continue;
    const auto is_key = [&](const JsonField& field) {
      return field.object == object && (known.empty() || known.contains(field.name));
    };
    const auto lacks_it = [&](const JsonRecord& record) { return std::ranges::none_of(record.fields, is_key); };
    const auto gaps = static_cast<double>(std::ranges::count_if(records, lacks_it));
    if (gaps > 0)
      table.field_facts.gaps["each known key of " + cite(object)] = gaps / static_cast<double>(records.size());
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
      table.objects.push_back(field.object);
      table.types.push_back(field.has_strings ? TextTable::Type::string : TextTable::Type::any);
    }
  }
}

}  // namespace

TextTable json_table(const std::vector<JsonRecord>& records, const std::string& source, Schema& schema,
                     Purpose purpose) {
  std::vector<FieldSurvey> fields;
  Places places;
  for (const JsonRecord& record : records) {
    for (const JsonField& field : record.fields) {
      const auto [place, is_new] = places.try_emplace(field.name, fields.size());
      if (is_new) fields.push_back({field.name, field.object});
      fields[place->second].add(field, record.line);
    }
  }
  for (const std::string& name : schema.optional_fields) {
    if (places.try_emplace(name, fields.size()).second) fields.push_back({name});
  }
  // Lines of empty objects are rows of zeros, which need a column to stand in.
  if (fields.empty() && !schema.sparse_objects.empty()) fields.emplace_back();
  if (fields.empty()) return {.source = source};
  TextTable table{.source = source, .first_line = records.front().line, .has_header = true};
  // A field that only later lines have must not pass for the label, which is the last.
  if (const auto& first = records.front().fields; !first.empty()) {
    std::rotate(fields.begin() + std::ssize(first) - 1, fields.begin() + std::ssize(first), fields.end());
    for (std::size_t place = 0; place < fields.size(); ++place) places[fields[place].name] = place;
  }
  const std::string label = purpose == Purpose::training ? label_among(fields, schema) : schema.label;
  if (purpose == Purpose::training) {
    settle_absences(fields, label, records.size(), schema);
    settle_lists(fields, label, table.where(table.first_line), schema);
  } else {
    for (FieldSurvey& field : fields) field.is_spread = was_spread(field, schema);
  }
  lay_out(fields, table);
  count_gaps_in_objects(records, places, schema, table);

  Subset listed;
  for (FieldSurvey& field : fields) {
    field.is_sparse = !field.is_spread && std::ranges::binary_search(schema.sparse_objects, field.object);
    const std::size_t count = field.is_sparse ? 0 : field.is_spread ? field.length.value_or(0) : 1;
    for (std::size_t place = 0; place < count; ++place) listed.push_back(field.first_column + place);
  }
  const auto rows = std::make_shared<std::vector<TextRow>>();
  for (const JsonRecord& record : records) rows->push_back(row_of(record, fields, places, listed, label, schema.rules));
  table.for_each_row = [rows](const auto& visit) { std::ranges::for_each(*rows, visit); };
  return table;
}

}  // namespace ssvm
