// JSON Lines. An object is a table's row or, if its label is a list beside others of that length, a sequence of tokens.
#include <set>
#include <ssvm/chunks.hpp>

#include "readers/json_table.hpp"
#include "readers/table.hpp"
#include "readers/tokens.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using JsonRecords = std::vector<JsonRecord>;
using Names = std::vector<std::string>;

std::size_t length_of(const JsonRecord& record, const std::string& name) {
  const JsonField* const field = record.find(name);
  return field != nullptr && field->is_list ? field->values.size() : 0;
}

/// Decides which lists are the tokens' columns, and which is their label.
class SequenceFinder {
 public:
  SequenceFinder(const JsonRecords& records, const std::string& source, const Schema& schema)
      : records_(records), source_(source), schema_(schema) {
    const auto count_lists = [](const JsonRecord& record) {
      return std::ranges::count_if(record.fields,
                                   [](const JsonField& field) { return field.is_list && !field.values.empty(); });
    };
    const auto fullest = std::ranges::max_element(records, {}, count_lists);
    for (const JsonField& field : fullest->fields) {
      if (field.is_list && std::ranges::count(schema.ignored, field.name) == 0) lists_.push_back(field.name);
    }
    ends_in_list_ = !fullest->fields.empty() && fullest->fields.back().is_list;
  }

  /// Empty if the records are rows.
  std::string label() const {
    if (schema_.label.empty() && std::ranges::count(lists_, usual_label) > 0 && !beside(usual_label).empty())
      return usual_label;
    if (!schema_.label.empty()) return beside(schema_.label).empty() ? "" : schema_.label;
    Names paired;
    Names of_tags;
    for (const std::string& name : lists_) {
      if (beside(name).empty()) continue;
      paired.push_back(name);
      if (chunks::are_tags(texts_of(name))) of_tags.push_back(name);
    }
    if (paired.empty()) return {};
    if (of_tags.size() == 1) return of_tags.front();
    if (paired.size() == 2 && ends_in_list_) return words_among(paired) == paired[1] ? paired[0] : paired[1];
    refuse(
        "{}:{}: the lists {} are of one length, so each line may be a sequence; set data.label to the field to predict",
        source_, records_.front().line, join(paired));
  }

  /// The words come first. As in a column file, what follows the label is left out, unless nothing is before it.
  Names columns_for(const std::string& label) const {
    Names names = beside(label);
    if (names.size() > 1 && !schema_.keeps(usual_label)) std::erase(names, usual_label);
    const std::string words = words_among(names);
    const auto follows_label = [&](const std::string& name) {
      return std::ranges::find(lists_, name) > std::ranges::find(lists_, label);
    };
    if (!std::ranges::all_of(names, follows_label))
      std::erase_if(names, [&](const std::string& name) { return name != words && follows_label(name); });
    std::ranges::stable_partition(names, [&](const std::string& name) { return name == words; });
    return names;
  }

 private:
  /// The other lists that mostly have its length.
  Names beside(const std::string& name) const {
    Names others;
    for (const std::string& other : lists_) {
      const auto agrees = [&](const JsonRecord& record) {
        return length_of(record, name) > 0 && length_of(record, name) == length_of(record, other);
      };
      const auto sample = std::span(records_).first(std::min<std::size_t>(records_.size(), 20));
      if (other != name && 2 * std::ranges::count_if(sample, agrees) > std::ssize(sample)) others.push_back(other);
    }
    return others;
  }

  /// Its different strings.
  std::set<std::string_view> texts_of(const std::string& name) const {
    std::set<std::string_view> texts;
    for (const JsonRecord& record : std::span(records_).first(std::min<std::size_t>(records_.size(), 200))) {
      for (std::size_t t = 0; t < length_of(record, name); ++t) {
        if (const JsonValue& value = record.find(name)->values[t]; value.is_string) texts.insert(value.text);
      }
    }
    return texts;
  }

  std::string words_among(const Names& names) const {
    return std::ranges::max(names, {}, [&](const std::string& name) { return texts_of(name).size(); });
  }

  const JsonRecords& records_;
  const std::string& source_;
  const Schema& schema_;
  Names lists_;
  bool ends_in_list_ = false;
};

void add_sentence(const JsonRecord& record, const Schema& schema, Dataset& data) {
  const auto refuse_field = [&](const std::string& name, const std::string& fault) {
    refuse("{}:{}: the field {} {}", data.source, record.line, cite(name), fault);
  };
  const std::size_t length = length_of(record, schema.token_fields.front());
  const auto list_called = [&](const std::string& name) {
    const JsonField* const field = record.find(name);
    if (field == nullptr || !field->is_list) refuse_field(name, "is missing, or is no list");
    if (length_of(record, name) != length)
      refuse_field(
          name, fmt::format("has {}, for {}", count_of(length_of(record, name), "value"), count_of(length, "token")));
    return field;
  };
  std::vector<const JsonField*> columns;
  std::ranges::transform(schema.token_fields, std::back_inserter(columns), list_called);
  const JsonField* const given = record.find(schema.label);
  const bool is_labelled = given != nullptr && (given->is_list || !given->values.front().text.empty());
  const JsonField* const labels = is_labelled ? list_called(schema.label) : nullptr;
  const std::string unknown = schema.unknown.empty() ? std::string(unknown_label) : schema.unknown;
  for (std::size_t t = 0; t < length; ++t) {
    const std::string label = labels != nullptr ? labels->values[t].text : "";
    data.add_line(labels != nullptr && label.empty() && unknown != "none" ? unknown : label, record.line);
    for (const JsonField* const column : columns) data.text.push_back(data.keep(column->values[t].text, record.line));
  }
  data.end_example();
}

bool is_list_of_strings(const JsonField& field) {
  return field.is_list && !field.values.empty() && field.values[0].is_string;
}

/// Whether the record is a text, and spans in it that the field gives the starts of. Tokens may have offsets too.
bool starts_spans(const JsonRecord& record, const JsonField& starts, const std::string& stem) {
  bool has_text = false;
  bool has_types = false;
  for (const JsonField& field : record.fields) {
    if (!field.is_list)
      has_text = has_text || starts.values.back().number < static_cast<double>(field.values[0].text.size());
    if (!is_list_of_strings(field)) continue;
    std::vector<std::string> texts;
    std::ranges::transform(field.values, std::back_inserter(texts), &JsonValue::text);
    if (!field.name.starts_with(stem) || chunks::are_tags(texts)) return false;
    has_types = true;
  }
  return has_text && has_types;
}

/// As annotation tools write them: each span's start and end, in a list or an object.
void refuse_character_spans(const JsonRecords& records, const std::string& source, const Schema& schema) {
  const JsonRecord& record =
      *std::ranges::max_element(records, {}, [](const JsonRecord& one) { return one.fields.size(); });
  for (const JsonField& field : record.fields) {
    for (const auto& [start, end] :
         {std::pair<std::string, std::string>("[0]", "[1]"), {".start", ".end"}, {".start_offset", ".end_offset"}}) {
      if (!field.is_list || field.values.empty() || !field.name.ends_with(start)) continue;
      const std::string stem = field.name.substr(0, field.name.size() - start.size());
      const bool are_asked_for = schema.label.empty() || schema.label == stem;
      if (!are_asked_for || record.find(stem + end) == nullptr || !starts_spans(record, field, stem)) continue;
      refuse(
          "{}:{}: the field {} holds character spans, which ssvm does not read; convert them to tokens with one tag "
          "each or, if they are that, name the tags in data.label",
          source, record.line, cite(stem));
    }
  }
}

void settle_sequences(const JsonRecords& records, const std::string& source, Schema& schema) {
  if (schema.has_single_lines || !schema.labels.empty()) return;
  refuse_character_spans(records, source, schema);
  const SequenceFinder finder(records, source, schema);
  const std::string label = finder.label();
  if (label.empty()) return;
  if (!(schema.weight + schema.group + schema.example + schema.text).empty() || !schema.words.empty() ||
      !schema.letters.empty())
    refuse(
        "{} holds sequences of tokens, and data.weight, group, example, words, letters and text are for a table's rows",
        source);
  schema.token_fields = finder.columns_for(label);
  schema.label = label;
  schema.fields = schema.token_fields.size() + 1;
}

Dataset read_jsonl(TextFile& file, Schema& schema, Purpose purpose) {
  Dataset data{.source = file.name(), .grouped = true};
  data.verbatim_line = file.line();
  data.verbatim = file.rest();
  const JsonRecords records = json_records(data.verbatim, data.source, data.verbatim_line);
  if (records.empty()) return data;
  if (purpose == Purpose::training) settle_sequences(records, data.source, schema);
  if (schema.token_fields.empty()) {
    if (!schema.feature_template.empty() || schema.vectors || !schema.numeric.empty())
      refuse("{} holds a table's rows, and data.template, vectors and numeric are for sequences of tokens",
             data.source);
    return read_table(json_table(records, data.source, schema, purpose), schema, purpose);
  }
  data.fields = schema.token_fields.size();
  for (const JsonRecord& record : records) add_sentence(record, schema, data);
  if (data.size() == 0) return data;
  if (purpose == Purpose::training) {
    settle_tokens(data, schema);
    data.notes.push_back(
        Note::remark("{}: tagging {} from {}", data.source, cite(schema.label), join(schema.token_fields)));
  }
  add_token_features(data, schema);
  return data;
}

/// A sequence's object comes back with one more field.
std::string write_jsonl(const Dataset& data, const Schema& schema, Predicted predicted) {
  if (schema.token_fields.empty()) return a_line_each(data, schema, predicted);
  std::string text;
  std::size_t first = 0;
  std::size_t number = data.verbatim_line;
  for (std::string_view rest = data.verbatim; !rest.empty(); ++number) {
    const std::string_view line = trim(take_line(rest));
    if (line.empty()) continue;
    const std::size_t end = std::ranges::upper_bound(data.line_numbers, number) - data.line_numbers.begin();
    text += with_prediction(line, predicted.subspan(first, end - first)) + '\n';
    first = end;
  }
  return text;
}

bool is_jsonl(std::string_view text) {
  std::string_view line;
  while (!text.empty() && line.empty()) line = trim(take_line(text));
  return line.starts_with('{') && trim(line.substr(1)).starts_with('"') && line.find(':') != std::string_view::npos;
}

Cutter cut_after_each_line(const Schema& /*schema*/) {
  return [](std::string_view /*line*/) { return Cut::after; };
}

}  // namespace

const Format jsonl_format{.name = "jsonl",
                          .keys =
                              "label labels example weight group ignore categorical keep words letters text "
                              "letters_length template vectors numeric",
                          .is_table = true,
                          .has_signature = is_jsonl,
                          .read = read_jsonl,
                          .write = write_jsonl,
                          .cutter = cut_after_each_line};

}  // namespace ssvm
