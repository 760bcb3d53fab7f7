// CoNLL-U or CoNLL-X. The label is HEAD, or HEAD:DEPREL, and the text is FORM, LEMMA, the two tags and FEATS.
#include "readers/conllu.hpp"

#include <algorithm>

#include "readers/columns.hpp"
#include "readers/feature_template.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// Some treebanks hang punctuation, or each clause, under the root. No parse can match such a sentence, so it is left
/// out; in a file to predict, it only loses its heads.
Dataset without_several_roots(Dataset data, Purpose purpose) {
  Subset sound;
  Subset others;
  for (const std::size_t e : data.all()) {
    const auto labels =
        std::span(data.labels).subspan(data.example_start[e], data.example_start[e + 1] - data.example_start[e]);
    const auto is_under_root = [](std::string_view label) { return label.substr(0, label.find(':')) == "0"; };
    Subset& group = std::ranges::count_if(labels, is_under_root) > 1 ? others : sound;
    group.push_back(e);
  }
  if (others.empty()) return data;
  const std::string found =
      fmt::format("{}: {} with several roots", data.where(others.front()), count_of(others.size(), "sentence"));
  if (purpose != Purpose::predicting) {
    if (sound.empty()) refuse("{} left out, and no other is there; put one word of each under the root", found);
    data.notes.push_back(Note::warning("{} left out", found));
    return only(data, sound);
  }
  for (const std::size_t e : others)
    std::fill(data.labels.data() + data.example_start[e], data.labels.data() + data.example_start[e + 1], "");
  data.notes.push_back(Note::warning("{} parsed, but left out of the metrics", found));
  return data;
}

/// As a column file whose label is UPOS. The lemma is left out, since it is chosen with the tag in mind.
Dataset read_to_tag(TextFile& file, Schema& schema) {
  schema.format = "conll";
  schema.label = "4";
  schema.feature_template = FeatureTemplate::usual({1}, {});
  Dataset data = read_conll(file, schema, Purpose::training);
  data.notes.push_back(
      Note::remark("{}: tagging UPOS from the words; data.label would choose another column", data.source));
  return data;
}

std::string label_in(const std::vector<std::string>& cells, const Schema& schema) {
  const std::string& head = cells[head_field];
  const std::string& relation = cells[head_field + 1];
  if (head == "_") return "";
  return schema.has_relations && relation != "_" ? head + ':' + relation : head;
}

Dataset read_conllu(TextFile& file, Schema& schema, Purpose purpose) {
  if (purpose == Purpose::training && schema.tags_tokens) return read_to_tag(file, schema);
  Dataset data{.source = file.name(), .kind = SSVM_TREES, .grouped = true, .fields = head_field - 1};
  data.verbatim_line = file.line();
  data.verbatim = file.rest();
  std::size_t number = data.verbatim_line;
  for (std::string_view rest = data.verbatim; !rest.empty(); ++number) {
    const std::string_view line = trim(take_line(rest));
    if (line.empty()) data.end_example();
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string> cells = conllu_cells(line);
    if (cells.size() != conllu_fields) {
      refuse("{}:{}: the line has {}, and CoNLL-U has 10, separated by tabs", data.source, number,
             count_of(cells.size(), "field"));
    }
    if (is_extra_node(cells[0])) continue;
    const std::string expected = std::to_string(data.lines() - data.example_start.back() + 1);
    if (cells[0] != expected) {
      refuse("{}:{}: the ID is {}, where {} should follow; a blank line must end each sentence", data.source, number,
             cite(cells[0]), expected);
    }
    data.add_line(label_in(cells, schema), number);
    for (std::size_t field = 1; field < head_field; ++field) data.text.push_back(data.keep(cells[field], number));
  }
  data.end_example();
  data.rows = Rows::empty(data.lines());
  count_gaps_in_words(data);
  return without_several_roots(std::move(data), purpose);
}

/// The true relations go even if none are predicted: they belong to other heads, and would flatter a labelled score.
std::string with_arc(std::string_view line, const std::string& label) {
  std::vector<std::string> cells = conllu_cells(line);
  const std::size_t colon = label.find(':');
  cells[head_field] = label.substr(0, colon);
  cells[head_field + 1] = label == "0" ? "root" : "dep";
  if (colon != std::string::npos) cells[head_field + 1] = label.substr(colon + 1);
  cells[head_field + 2] = "_";
  return join(cells, "\t");
}

std::string write_conllu(const Dataset& data, const Schema& /*schema*/, Predicted predicted) {
  std::string text;
  std::size_t word = 0;
  std::size_t number = data.verbatim_line;
  for (std::string_view rest = data.verbatim; !rest.empty(); ++number) {
    const std::string_view line = trim(take_line(rest));
    if (word < data.lines() && data.line_numbers[word] == number) {
      text += with_arc(line, predicted[word]);
      ++word;
    } else {
      text += line;
    }
    text += '\n';
  }
  return text.ends_with("\n\n") ? text : text + '\n';
}

bool recognise(const Sample& sample, const Schema& /*asked*/) { return is_conllu(sample); }

}  // namespace

std::vector<std::string> conllu_cells(std::string_view line) {
  return line.find('\t') == std::string_view::npos ? words(line) : split(line, '\t');
}

void count_gaps_in_words(Dataset& data) {
  for (const auto& [field, name] : {std::pair(0, "FORM"), std::pair(2, "UPOS"), std::pair(3, "XPOS")})
    data.count_gaps(field, fmt::format("the field {}", name));
}

bool is_extra_node(std::string_view id) {
  const std::size_t mark = id.find_first_of("-.");
  return mark != std::string_view::npos && is_digits(id.substr(0, mark)) && is_digits(id.substr(mark + 1));
}

bool is_conllu(const Sample& sample) {
  const auto is_word = [](const Sample::Cells& row) {
    return row.size() == conllu_fields && (is_digits(row[0]) || is_extra_node(row[0])) &&
           (is_digits(row[head_field]) || has_word("_ ?", row[head_field]));
  };
  const auto has_blank = [](const Sample::Cells& row) { return std::ranges::count(row, "_") > 0; };
  return 2 * std::ranges::count_if(sample.rows, is_word) > std::ssize(sample.rows) &&
         sample.rows[0][0].starts_with('1') && (!sample.breaks.empty() || std::ranges::any_of(sample.rows, has_blank));
}

const Format conllu_format{.name = "conllu", .recognise = recognise, .read = read_conllu, .write = write_conllu};

}  // namespace ssvm
