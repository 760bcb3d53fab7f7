#include "readers/table_columns.hpp"

#include <utility>

#include "readers/column_survey.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using Kind = TableColumn::Kind;
using Type = TextTable::Type;
/// For each of a table's columns, its name while it is still to be placed.
using Names = std::vector<std::string>;

void settle_label(const TextTable& table, const ColumnSurvey& label, std::size_t rows, Schema& schema) {
  constexpr std::size_t many_rows = 20;
  const bool is_categorical = label.type == Type::category || label.asked;
  schema.label_is_text = is_categorical || label.words > label.numbers + label.lookalikes;
  const auto is_printed_list = [](const std::string& value) {
    return value.starts_with('[') && value.ends_with(']') && (value.size() == 2 || value[1] == '\'' || value[1] == '"');
  };
  if (!is_categorical && !label.values.empty() && std::ranges::all_of(label.values, is_printed_list)) {
    refuse(
        "{}: the cells of {} hold lists as Python prints them; save the table as JSON Lines, or name the column in "
        "data.categorical if each list is one class",
        table.where(table.first_line), cite(schema.label));
  }
  const auto is_phrase = [](const std::string& value) { return words(value).size() > 2; };
  const bool is_varied = rows > 3 && 4 * label.values.size() > 3 * rows;
  const bool is_prose = 2 * std::ranges::count_if(label.values, is_phrase) > std::ssize(label.values);
  if (schema.label_is_guessed && label.words > label.numbers && is_varied && (is_prose || rows > many_rows)) {
    refuse("{}: the last column, {}, has {} in {}, so it is free text and no label; set data.label",
           table.where(table.first_line), cite(schema.label), count_of(label.values.size(), "value"),
           count_of(rows, "row"));
  }
  if (schema.has_label_sets) return;
  schema.has_label_sets = false;
  if (label.type == Type::string) return;  // its source has lists for sets
  for (const std::string& value : label.values) {
    if (value.find(',') == std::string::npos || table.number({value}) || is_categorical) continue;
    if (groups_thousands(value.substr(0, value.find('.')), ',')) {
      refuse(
          "{}: the label {} may be a number or a set; set data.decimal = point, or name the features in features.name",
          table.where(table.first_line), cite(value));
    }
    // A comma and a space are as likely to be part of one class's name, unless a part is a label by itself.
    const auto is_label = [&](const std::string& part) { return label.values.contains(part); };
    if (value.find(", ") == std::string::npos || std::ranges::any_of(split(value, ','), is_label))
      schema.has_label_sets = true;
  }
}

/// Whether most are phrases, or long strings.
bool are_long(const std::vector<std::string>& values) {
  const auto is_long = [](const std::string& value) { return characters(value) >= 20 || words(value).size() > 3; };
  return 2 * std::ranges::count_if(values, is_long) > std::ssize(values);
}

Note describe(const Schema& schema, const std::string& source, std::size_t rows) {
  std::vector<std::string> one_hot;
  Note::Level level = Note::Level::remark;
  for (const TableColumn& column : schema.columns) {
    if (column.kind != Kind::category) continue;
    std::string hint;
    if (are_long(column.categories)) hint = ", which are long: see data.words, data.letters or data.text";
    if (column.categories.size() == rows) hint = ", one for each row: see data.ignore, data.words or data.letters";
    if (!hint.empty()) level = Note::Level::warning;
    one_hot.push_back(fmt::format("{} ({}{})", cite(column.name), count_of(column.categories.size(), "value"), hint));
  }
  const std::string target = schema.labels.empty()
                                 ? "the column " + cite(schema.label)
                                 : fmt::format("a set of {} ({} to {})", count_of(schema.labels.size(), "column"),
                                               cite(schema.labels.front()), cite(schema.labels.back()));
  return Note::remark("{}: predicting {} from {}{}", source, target, count_of(schema.columns.size(), "other"),
                      one_hot.empty() ? "" : "; one-hot: " + join(one_hot))
      .as(level);
}

/// A file is often sorted by its label, which a column that counts the rows would then give away.
void leave_out_counters(const TextTable& table, const std::vector<ColumnSurvey>& surveys, std::size_t rows,
                        const Schema& schema, Names& names, Notes& notes) {
  constexpr std::size_t fewest_rows = 6;
  std::size_t left = names.size() - std::ranges::count(names, "");
  if (rows < fewest_rows) return;
  for (std::size_t c = 0; c < names.size(); ++c) {
    if (left <= 1) break;
    if (names[c].empty() || surveys[c].steps < rows || surveys[c].kind() != Kind::number || schema.keeps(names[c]))
      continue;
    notes.push_back(Note::warning("{}: the column {} only counts the rows, and is left out; data.keep would keep it",
                                  table.source, cite(std::exchange(names[c], {}))));
    --left;
  }
}

/// A column called label, and the other fields of the label's own JSON object, are as a rule answers too.
void leave_out_kin_of_label(const TextTable& table, const Schema& schema, Names& names, Notes& notes) {
  const auto object_of = [&](std::size_t column) { return table.objects.empty() ? "" : table.objects[column]; };
  const std::size_t label = table.has_labels
                                ? ColumnIndex(table).find(schema.labels.empty() ? schema.label : schema.labels[0])
                                : ColumnIndex::absent;
  const std::string own_object = label != ColumnIndex::absent ? object_of(label) : "";
  std::vector<std::string> left_out;
  for (std::size_t c = 0; c < names.size(); ++c) {
    const bool is_kin = lower_case(names[c]) == usual_label || (!own_object.empty() && object_of(c) == own_object);
    if (!names[c].empty() && is_kin && !schema.keeps(names[c])) left_out.push_back(cite(std::exchange(names[c], {})));
  }
  if (left_out.empty()) return;
  if (std::ranges::count(names, "") == std::ssize(names))
    refuse("{}: there are no features but {}, which may be answers too; name them in data.keep",
           table.where(table.first_line), join(left_out));
  notes.push_back(Note::warning("{}: {} may be an answer too, and is left out; see data.keep and data.label",
                                table.source, join(left_out)));
}

/// A kernel of strings sees no other column. Returns the place of its own.
std::size_t keep_only_text(const TextTable& table, const Schema& schema, std::size_t label, Names& names,
                           Notes& notes) {
  const std::size_t text = ColumnIndex(table).require(schema.text, "data.text");
  if (text == label) refuse("data.text names {}, which is the column to predict; set data.label", cite(schema.text));
  if (names[text].empty()) refuse("data.text names {}, and so does another key", cite(schema.text));
  if (!schema.words.empty() || !schema.letters.empty())
    refuse("give data.text, or data.words and data.letters, not both");
  std::vector<std::string> left_out;
  for (std::size_t c = 0; c < names.size(); ++c) {
    if (c != text && c != label && !names[c].empty()) left_out.push_back(cite(std::exchange(names[c], {})));
  }
  if (!left_out.empty())
    notes.push_back(Note::remark("{}: the kernel sees only data.text, and not {}", table.source, join(left_out)));
  return text;
}

/// The first so many columns or, if the count is negative, the last.
Names counted_labels(const TextTable& table, Names names, double count) {
  std::erase(names, "");
  if (count == 0 || count != std::floor(count) || std::abs(count) >= static_cast<double>(names.size())) {
    refuse("{}: data.labels or the header counts {} labels, and the table has {}", table.where(table.first_line),
           std::abs(count), count_of(names.size(), "column"));
  }
  const auto length = static_cast<std::ptrdiff_t>(std::abs(count));
  return count > 0 ? Names(names.begin(), names.begin() + length) : Names(names.end() - length, names.end());
}

/// Settles the columns that together make a set of labels, if there are any.
void take_set_columns(const TextTable& table, Names& names, Schema& schema) {
  if (schema.labels.empty() && schema.label.empty()) schema.labels = table.labels;
  if (schema.labels.empty()) return;
  if (!schema.label.empty() && schema.labels != table.labels) refuse("give data.label or data.labels, not both");
  if (const std::optional<double> count = schema.labels.size() == 1 ? to_number(schema.labels[0]) : std::nullopt)
    schema.labels = counted_labels(table, names, *count);
  const ColumnIndex index(table);
  for (std::string& name : schema.labels) {
    const std::size_t column = index.require(name, "data.labels");
    name = table.names[column];
    names[column].clear();
  }
  schema.label.clear();
  schema.has_label_sets = true;
}

std::size_t find_label(const TextTable& table, const Names& names, Schema& schema) {
  schema.label_is_guessed = schema.label.empty();
  if (!schema.label_is_guessed) return ColumnIndex(table).require(schema.label, "data.label");
  const std::size_t called_so = ColumnIndex(table).find(usual_label);
  if (called_so != ColumnIndex::absent && !names[called_so].empty() &&
      std::ranges::count(schema.ignored, names[called_so]) == 0 && !schema.keeps(names[called_so])) {
    schema.label_is_guessed = false;
    return called_so;
  }
  std::size_t last = table.width() - 1;
  while (last > 0 && names[last].empty()) --last;
  // Mulan names its labels in another file.
  const bool ends_in_flags = last > 0 && table.type(last) == Type::flag && table.type(last - 1) == Type::flag;
  if (ends_in_flags && !has_word("class label target y", lower_case(names[last]))) {
    refuse(
        "{}: the last attributes are all 0 or 1, so one or several may be labels; set data.label to {}, or data.labels "
        "to "
        "their names, their count or Mulan's XML file",
        table.where(table.first_line), cite(names[last]));
  }
  return last;
}

/// One-hot, a document or a protein would share nothing with any other.
void refuse_documents(const TextTable& table, const std::string& name, const ColumnSurvey& cells) {
  const std::size_t filled = cells.numbers + cells.lookalikes + cells.words;
  if (cells.asked || filled <= 3 || 2 * cells.values.size() <= filled) return;
  if (!are_long({cells.values.begin(), cells.values.end()})) return;
  refuse(
      "{}: the column {} has {} in {}; name it in data.words if it is free text, in data.letters or data.text if it "
      "holds strings such as proteins, or else in data.ignore or data.categorical",
      table.where(table.first_line), cite(name), count_of(cells.values.size(), "long value"), count_of(filled, "row"));
}

void take_feature_columns(const TextTable& table, const std::vector<ColumnSurvey>& surveys, const Names& names,
                          Schema& schema, Notes& notes) {
  std::vector<std::string> mixed;
  for (std::size_t c = 0; c < names.size(); ++c) {
    if (names[c].empty()) continue;
    const ColumnSurvey& cells = surveys[c];
    const std::optional<Kind> kind = cells.kind();
    if (!kind)
      mixed.push_back(
          fmt::format("{} in the numeric column {} is not a plain, finite number", cells.first_odd, cite(names[c])));
    TableColumn& column = schema.columns.emplace_back(TableColumn{names[c], kind.value_or(Kind::number)});
    if (kind != Kind::category) continue;
    refuse_documents(table, names[c], cells);
    column.categories.assign(cells.values.begin(), cells.values.end());
    if (const auto twins = near_twins(column.categories))
      notes.push_back(Note::warning("{}: in the column {}, {}", table.source, cite(names[c]), *twins));
  }
  if (!mixed.empty()) {
    refuse(
        "{}\nWrite a missing value as NA or leave it empty, name a column of codes in data.categorical or data.ignore, "
        "or set data.decimal for grouped thousands",
        join(mixed, "\n"));
  }
  if (schema.columns.empty())
    refuse("{}: there are no features: no column stands beside the label", table.where(table.first_line));
}

}  // namespace

ColumnIndex::ColumnIndex(const TextTable& table) : table_(table) {
  for (std::size_t c = 0; c < table.width(); ++c) {
    const std::string& name = table.names[c];
    if (name.empty()) continue;
    if (!exact_.emplace(name, c).second)
      refuse("{}: two columns are called {}", table.where(table.first_line), cite(name));
    folded_.emplace(lower_case(name), c);
  }
}

std::size_t ColumnIndex::find(const std::string& name) const {
  if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
  const auto found = folded_.find(lower_case(name));
  return found != folded_.end() ? found->second : absent;
}

std::size_t ColumnIndex::require(const std::string& name, const char* key) const {
  if (const std::size_t found = find(name); found != absent) return found;
  const double number = is_digits(name) ? to_number(name).value_or(0) : 0;
  if (number >= 1 && number <= static_cast<double>(table_.width())) return static_cast<std::size_t>(number) - 1;
  refuse("{}: {} is {}, and there is no such column; did you mean {}?", table_.where(table_.first_line), key,
         cite(name), cite(nearest(name, table_.names)));
}

Notes settle_columns(const TextTable& table, Schema& schema) {
  const ColumnIndex index(table);
  Names names = table.names;
  for (const auto& [name, key] : {std::pair(&schema.example, "data.example"), std::pair(&schema.weight, "data.weight"),
                                  std::pair(&schema.group, "data.group")}) {
    if (name->empty()) continue;
    const std::size_t column = index.require(*name, key);
    *name = table.names[column];
    names[column].clear();
  }
  for (std::string& name : schema.kept) name = table.names[index.require(name, "data.keep")];
  schema.fields = table.width();
  schema.separator = table.separator;
  if (table.has_labels) take_set_columns(table, names, schema);
  const std::size_t label =
      table.has_labels && schema.labels.empty() ? find_label(table, names, schema) : ColumnIndex::absent;
  for (const std::string& name : schema.ignored) names[index.require(name, "data.ignore")].clear();
  if (label != ColumnIndex::absent) names[label] = table.names[label];

  std::vector<ColumnSurvey> surveys(table.width());
  for (std::size_t c = 0; c < surveys.size(); ++c) surveys[c].type = table.type(c);
  for (const auto& [listed, key, kind] : {std::tuple(&schema.categorical, "data.categorical", Kind::category),
                                          std::tuple(&schema.words, "data.words", Kind::words),
                                          std::tuple(&schema.letters, "data.letters", Kind::letters)}) {
    for (const std::string& name : *listed) {
      const std::size_t column = index.require(name, key);
      if (std::exchange(surveys[column].asked, kind)) refuse("{} names {}, and so does another key", key, cite(name));
      if (column == label && kind != Kind::category)
        refuse("{} names {}, which is the column to predict; set data.label", key, cite(name));
    }
  }
  Notes notes;
  if (!schema.text.empty()) surveys[keep_only_text(table, schema, label, names, notes)].asked = Kind::text;
  const std::size_t rows = survey(table, names, surveys);
  if (label != ColumnIndex::absent) {
    schema.label = std::exchange(names[label], {});
    settle_label(table, surveys[label], rows, schema);
  }
  leave_out_counters(table, surveys, rows, schema, names, notes);
  leave_out_kin_of_label(table, schema, names, notes);
  const auto before_label = std::span(names).first(std::min(label, names.size()));
  schema.columns_before_label = before_label.size() - std::ranges::count(before_label, "");
  take_feature_columns(table, surveys, names, schema, notes);
  notes.push_back(describe(schema, table.source, rows));
  return notes;
}

}  // namespace ssvm
