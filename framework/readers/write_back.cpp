#include "readers/write_back.hpp"

#include <algorithm>

#include "readers/columns.hpp"
#include "readers/conllu.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

std::string with_column(std::string_view line, std::string_view cell, const Schema& schema) {
  const bool has_tabs = schema.splits_on_tabs || line.find('\t') != std::string_view::npos;
  return fmt::format("{}{}{}", line, has_tabs ? '\t' : ' ', cell);
}

/// The true relations go too: they belong to other heads, and would flatter a labelled score.
std::string with_head(std::string_view line, const std::string& head) {
  std::vector<std::string> cells = conllu_cells(line);
  cells[head_field] = head;
  cells[head_field + 1] = head == "0" ? "root" : "dep";
  cells[head_field + 2] = "_";
  return join(cells, "\t");
}

/// Puts the tag and the word in the place of the label's star.
std::string in_brackets(const Dataset& data, std::size_t line, std::string_view label) {
  const auto escaped = [](std::string_view atom) {
    std::string text;
    for (const char c : atom) text += c == '(' ? "-LRB-" : c == ')' ? "-RRB-" : std::string(1, c);
    return text;
  };
  const std::size_t star = std::min(label.rfind('*'), label.size());
  std::string text;
  for (const char c : label.substr(0, star)) text += c == '(' && !text.empty() ? " (" : std::string(1, c);
  return fmt::format("{}{}({} {}){} ", text, text.empty() ? "" : " ", escaped(data.text[line * data.fields + 1]),
                     escaped(data.text[line * data.fields]), label.substr(std::min(star + 1, label.size())));
}

std::string in_place(const Dataset& data, const Schema& schema, std::span<const std::string> predicted) {
  const bool is_tree = schema.format == "conllu";
  std::string text;
  std::size_t token = 0;
  std::size_t number = data.verbatim_line;
  for (std::string_view rest = data.verbatim; !rest.empty(); ++number) {
    const std::string_view whole = take_line(rest);
    // A token may be a space, so what stands before a leading tab is kept.
    const bool starts_blank = !is_tree && whole.find('\t') < whole.find_first_not_of(" \t") && !trim(whole).empty();
    const std::string_view line = starts_blank ? whole.substr(0, whole.find_last_not_of(" \t") + 1) : trim(whole);
    if (token < data.lines() && data.line_numbers[token] == number) {
      text += is_tree ? with_head(line, predicted[token]) : with_column(line, predicted[token], schema);
      ++token;
    } else {
      // conlleval wants as many columns in a mark as in a token.
      text += is_document_mark(line) ? with_column(line, "O", schema) : std::string(line);
    }
    text += '\n';
  }
  return is_tree && !text.ends_with("\n\n") ? text + '\n' : text;
}

}  // namespace

std::string with_predictions(const Dataset& data, const Schema& schema, std::span<const std::string> predicted) {
  if (schema.format.starts_with("conll")) return in_place(data, schema, predicted);
  std::string text;
  for (std::size_t e = 0; e < data.size(); ++e) {
    for (std::size_t line = data.example_start[e]; line < data.example_start[e + 1]; ++line) {
      if (schema.format == "fasta") text += fmt::format("{}\n", data.text[line * data.fields]);
      text += schema.format == "brackets" ? in_brackets(data, line, predicted[line]) : predicted[line] + '\n';
    }
    if (schema.format == "brackets") text.back() = '\n';
    if (has_word("crfsuite records", schema.format) && data.grouped) text += '\n';
  }
  return text;
}

}  // namespace ssvm
