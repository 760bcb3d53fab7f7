#include "readers/foreign.hpp"

#include <algorithm>
#include <ssvm/labels.hpp>

#include "readers/conllu.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// Whether each word's head, counted from 1, leads up to 0.
bool form_a_tree(const std::vector<double>& heads) {
  const auto is_head = [&](double head) { return head >= 0 && head <= static_cast<double>(heads.size()); };
  if (!std::ranges::all_of(heads, is_head)) return false;
  return std::ranges::all_of(heads, [&](double head) {
    for (std::size_t step = 0; head > 0 && step < heads.size(); ++step)
      head = heads[static_cast<std::size_t>(head) - 1];
    return head == 0;
  });
}

bool holds_heads(const Sample& sample, std::size_t column) {
  std::size_t first = 0;
  bool has_later_head = false;  // which a column that counts, or holds flags, has not
  // The last sentence may be cut short.
  for (const std::size_t end : sample.breaks) {
    std::vector<double> heads;
    for (const Sample::Cells& row : std::span(sample.rows).subspan(first, end - first)) {
      if (column >= row.size() || !is_digits(row[column])) return false;
      heads.push_back(to_number(row[column]).value_or(-1));
      has_later_head = has_later_head || heads.back() > static_cast<double>(heads.size());
    }
    if (!form_a_tree(heads)) return false;
    first = end;
  }
  return has_later_head;
}

bool opens_json_array(const Sample& sample) {
  if (!sample.lines[0].starts_with('[')) return false;
  const std::string_view rest = trim(sample.lines[0].substr(1));
  const std::string_view next = rest.empty() && sample.lines.size() > 1 ? sample.lines[1] : rest;
  return next == "{" || (next.starts_with('{') && trim(next.substr(1)).starts_with('"'));
}

bool is_named_tree(std::string_view line) {
  const std::string_view rest = trim(line.substr(std::min(line.find_first_of(" \t"), line.size())));
  return !line.starts_with('(') && rest.starts_with('(') && rest.ends_with("))") &&
         std::ranges::count(rest, '(') == std::ranges::count(rest, ')');
}

void refuse_other_treebanks(const Sample& sample) {
  constexpr std::size_t conll2009_head_column = 8;
  const std::size_t width = sample.rows[0].size();
  for (std::size_t column = 1; column < width; ++column) {
    if (!holds_heads(sample, column)) continue;
    const char* const name = column == conll2009_head_column ? "CoNLL-2009" : "Malt-TAB";
    refuse(
        "{}: column {} holds the heads of dependency trees, as in {}; convert the file to CoNLL-U to parse it, or set "
        "data.label to the column to tag",
        sample.where, column + 1, name);
  }
}

}  // namespace

void refuse_foreign_format(std::string_view text, const Sample& sample, const Schema& asked) {
  for (const auto& [start, name] : {std::pair("# STOCKHOLM", "Stockholm"), std::pair("CLUSTAL ", "Clustal"),
                                    std::pair("MUSCLE (", "Clustal"), std::pair("#NEXUS", "NEXUS")}) {
    if (text.starts_with(start))
      refuse("{}: this is an alignment in {} format; convert it to aligned FASTA, with two records a pair",
             sample.where, name);
  }
  if (opens_json_array(sample))
    refuse("{}: this is one JSON array; write its objects one on each line, as JSON Lines", sample.where);
  if (std::ranges::all_of(sample.lines, is_named_tree))
    refuse("{}: these are bracketed trees with an identifier before each; cut the identifiers off", sample.where);
  if (asked.label.empty() && !is_conllu(sample)) refuse_other_treebanks(sample);
}

}  // namespace ssvm
