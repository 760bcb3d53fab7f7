#include "readers/format.hpp"

#include <algorithm>
#include <set>
#include <ssvm/chunks.hpp>
#include <ssvm/labels.hpp>

#include "readers/arff.hpp"
#include "readers/columns.hpp"
#include "readers/conllu.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using Cells = std::vector<std::string>;

/// The first lines of a file, without its comments.
struct Sample {
  explicit Sample(TextFile& file) {
    constexpr std::size_t most_lines = 300;
    std::size_t number = 1;
    bool follows_break = false;
    for (std::string_view rest = file.preview(); !rest.empty() && lines.size() < most_lines; ++number) {
      const std::string_view line = trim(take_line(rest));
      if (line.empty() || is_document_mark(line)) follows_break = !lines.empty();
      if (line.empty() || is_document_mark(line) || line.starts_with('#')) continue;
      if (lines.empty()) where = fmt::format("{}:{}", file.name(), number);
      if (follows_break) ++breaks;
      follows_break = false;
      lines.push_back(line);
    }
    // Some programs write an empty line after each row.
    if (lines.size() > 3 && breaks + 1 == lines.size()) breaks = 0;
    has_tabs = most_lines_hold("\t");
    for (const std::string_view line : lines) rows.push_back(has_tabs ? split(line, '\t') : words(line));
  }

  bool most_lines_hold(const char* characters) const {
    const auto holds = [&](std::string_view line) { return line.find_first_of(characters) != std::string_view::npos; };
    return 2 * std::ranges::count_if(lines, holds) > std::ssize(lines);
  }

  [[noreturn]] void refuse_both(const char* first, const char* second, const char* doubt) const {
    refuse("{}: this may be {} or {}, {}; set data.format to one of them", where, first, second, doubt);
  }

  std::string where;
  std::vector<std::string_view> lines;
  std::vector<Cells> rows;
  std::size_t breaks = 0;  // blank lines between others
  bool has_tabs = false;
};

bool is_number(const std::string& cell) {
  std::string plain = cell;
  std::ranges::replace(plain, ',', '.');
  return to_number(plain).has_value();
}

/// Features come last, and a table's time of day has no second one beside it.
bool is_svmlight_line(std::string_view line) {
  const auto is_feature = [](const std::string& word) {
    const std::string name = word.substr(0, word.find(':'));
    return name.size() < word.size() && (is_digits(name) || name == "qid" || name == "cost");
  };
  const Cells all = words(line.substr(0, line.find(" #")));
  const auto first = std::ranges::find_if(all, is_feature);
  if (first == all.end() || all.back().find(':') == std::string::npos) return false;
  const std::string label = join({all.begin(), first}, " ");
  const bool is_one_label = first - all.begin() <= 1 + std::ranges::count(label, ',');
  return is_one_label && (first + 1 != all.end() || first->find_first_of(",;") == std::string::npos);
}

bool is_tree(const Sample& sample) {
  const auto is_word = [](const Cells& row) {
    return row.size() == conllu_fields && (is_digits(row[0]) || is_extra_node(row[0])) &&
           (is_digits(row[head_field]) || has_word("_ ?", row[head_field]));
  };
  const auto has_blank = [](const Cells& row) { return std::ranges::count(row, "_") > 0; };
  return 2 * std::ranges::count_if(sample.rows, is_word) > std::ssize(sample.rows) &&
         sample.rows[0][0].starts_with('1') && (sample.breaks > 0 || std::ranges::any_of(sample.rows, has_blank));
}

bool is_crfsuite(const Sample& sample) {
  const auto is_attribute = [](const std::string& cell) {
    const std::size_t colon = cell.rfind(':');
    const bool has_value =
        colon != std::string::npos && !is_digits(cell.substr(0, 1)) && to_number(cell.substr(colon + 1));
    return has_value || (cell.size() > 1 && cell.find('=') != std::string::npos) || has_word("__BOS__ __EOS__", cell);
  };
  if (!sample.has_tabs || std::ranges::none_of(sample.rows[0], is_attribute)) return false;
  std::set<std::string> firsts;
  std::set<std::string> others;
  std::ptrdiff_t lead = 0;  // of attributes over other cells
  for (const Cells& row : sample.rows) {
    firsts.insert(row[0]);
    others.insert(row.begin() + 1, row.end());
    for (const std::string& cell : std::span(row).subspan(1)) lead += is_attribute(cell) ? 1 : -1;
  }
  if (lead > 0 && firsts.size() > others.size())
    sample.refuse_both("crfsuite", "conll", "with the label first or last");
  return lead > 0;
}

/// What the rows of one width show about their columns.
struct Evidence {
  Evidence(const std::vector<Cells>& rows, std::size_t breaks) {
    for (std::size_t c = 0; c < rows[0].size(); ++c) {
      Cells below;
      for (const Cells& row : std::span(rows).subspan(rows.size() > 1 ? 1 : 0)) below.push_back(row[c]);
      const bool is_last = c + 1 == rows[0].size();
      if (2 * std::ranges::count_if(below, is_number) > std::ssize(below)) {
        has_header = has_header || !is_number(rows[0][c]);
        const bool numbers_tokens = c == 0 && std::cmp_equal(std::ranges::count(below, rows[0][0]), breaks);
        if (is_last || (numbers_tokens && breaks > 0 && is_digits(rows[0][0]))) continue;
        has_numbers = true;
        has_fractions = has_fractions || std::ranges::any_of(below, [](const std::string& cell) {
                          return is_number(cell) && !is_digits(cell);
                        });
        continue;
      }
      has_words = has_words || !is_last;
      const std::multiset<std::string> counted(below.begin(), below.end());
      const auto recurs = [&](const std::string& cell) { return counted.count(cell) > 1; };
      if (chunks::parse(rows[0][c])) below.push_back(rows[0][c]);
      if (chunks::are_tags(below)) {
        has_tags = true;
        has_header = has_header || !chunks::parse(rows[0][c]);
      } else if (is_last && below.size() > 3 && !counted.contains(rows[0][c]) && std::ranges::all_of(counted, recurs)) {
        has_header = true;
      }
    }
  }

  bool has_header = false, has_tags = false, has_words = false, has_numbers = false, has_fractions = false;
};

/// Columns between tabs or spaces are a table's rows, or the tokens of sentences.
std::string table_or_sentences(const Sample& sample, const std::vector<Cells>& rows) {
  const Evidence shown(rows, sample.breaks);
  if (shown.has_tags && !shown.has_fractions && (sample.breaks > 0 || !shown.has_header)) return "conll";
  if (shown.has_header) return "csv";
  if (sample.breaks == 0 && (shown.has_numbers || sample.has_tabs)) return "csv";
  if (shown.has_fractions && !shown.has_words && !shown.has_tags && sample.breaks <= 2) return "csv";
  constexpr std::size_t long_sentence = 20;
  const bool may_be_stray = sample.has_tabs && sample.breaks == 1 && sample.lines.size() > 2 * long_sentence;
  if (sample.breaks > 0 && shown.has_words && !shown.has_fractions && !may_be_stray) return "conll";
  sample.refuse_both("csv", "conll", "a table of single rows or sentences with a blank line after each");
}

std::vector<Cells> of_commonest_width(std::vector<Cells> rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const Cells& row : rows) ++counts[row.size()];
  const std::size_t width = std::ranges::max_element(counts, {}, [](const auto& entry) {
                              return std::pair(entry.second, entry.first);
                            })->first;
  std::erase_if(rows, [&](const Cells& row) { return row.size() != width; });
  return rows;
}

/// Letters follow a header with nothing between them, where a token would have its label.
bool is_fasta(const Sample& sample) {
  const auto is_letters = [](std::string_view line) {
    return !line.starts_with('>') && line.find_first_of(" \t,;") == std::string_view::npos;
  };
  return sample.lines[0].starts_with('>') && std::ranges::any_of(sample.lines, is_letters);
}

bool is_brackets(const Sample& sample) {
  const auto is_nested = [](std::string_view line) {
    return line.starts_with('(') || line.starts_with(')') || line.ends_with(')');
  };
  return sample.lines[0].starts_with('(') &&
         2 * std::ranges::count_if(sample.lines, is_nested) > std::ssize(sample.lines);
}

bool is_markup(std::string_view line) {
  const auto opens = [&](std::string_view start) { return lower_case(line).starts_with(start); };
  return line == "{" || line == "[" || std::ranges::any_of(words(R"({" [{ [[ <?xml <!doctype <html)"), opens);
}

std::string shown_by(const Sample& sample, bool has_label) {
  const auto sparse = std::ranges::count_if(sample.lines, is_svmlight_line);
  if (2 * sparse >= std::ssize(sample.lines)) {
    const auto has_space_or_qid = [](std::string_view line) {
      return line.find(' ') < line.size() || line.find("qid:") < line.size();
    };
    if (sample.breaks > 0 && sample.has_tabs && std::ranges::none_of(sample.lines, has_space_or_qid))
      sample.refuse_both("svmlight", "crfsuite", "in which blank lines end sequences");
    return "svmlight";
  }
  if (is_markup(sample.lines[0])) return {};
  if (is_fasta(sample)) return "fasta";
  if (is_brackets(sample)) return "brackets";
  if (is_tree(sample)) return has_label ? "conll" : "conllu";
  if (is_crfsuite(sample)) return "crfsuite";
  if (!sample.has_tabs && sample.most_lines_hold(",;")) return "csv";
  const std::vector<Cells> rows = of_commonest_width(sample.rows);
  const bool is_regular = 2 * rows.size() > sample.rows.size();
  if (is_regular && rows[0].size() > 1) return table_or_sentences(sample, rows);
  if (sparse > 0) return "svmlight";
  if (sample.has_tabs && sample.breaks > 0) return "conll";
  if (sample.lines[0].find_first_of(",;\t") != std::string_view::npos) return "csv";
  if (is_regular) refuse("{}: there are no features: the lines hold only one word each", sample.where);
  return {};
}

}  // namespace

std::string guess_format(TextFile& file, const Schema& asked) {
  if (is_arff(file.preview())) return "arff";
  if (!asked.feature_template.empty()) return "conll";
  const Sample sample(file);
  if (sample.lines.empty()) return "svmlight";
  const bool is_told = asked.header != "auto" || asked.decimal != "auto" || !asked.example.empty() ||
                       !asked.weight.empty() || !asked.group.empty() || !asked.ignored.empty() ||
                       !asked.categorical.empty();
  if (is_told && !is_svmlight_line(sample.lines.back()) && sample.breaks < 2) return "csv";
  std::string format = shown_by(sample, !asked.label.empty());
  if (format.empty()) {
    const Cells choices = words(format_choices);
    refuse("{}: this is in none of the formats that ssvm reads: {}. If it is, name it in data.format", sample.where,
           join(std::span(choices).subspan(1)));
  }
  return format;
}

}  // namespace ssvm
