#include "readers/guess.hpp"

#include <algorithm>
#include <set>
#include <ssvm/chunks.hpp>
#include <ssvm/labels.hpp>

#include "readers/foreign.hpp"
#include "readers/svmlight.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using Cells = std::vector<std::string>;

bool is_number(const std::string& cell) {
  std::string plain = cell;
  std::ranges::replace(plain, ',', '.');
  return to_number(plain).has_value();
}

/// What the rows of one width show about their columns.
struct Evidence {
  Evidence(const std::vector<Cells>& rows, std::size_t breaks) {
    for (std::size_t c = 0; c < rows[0].size(); ++c) {
      Cells below;
      for (const Cells& row : std::span(rows).subspan(rows.size() > 1 ? 1 : 0)) below.push_back(row[c]);
      const bool is_last = c + 1 == rows[0].size();
      // Tags may have 0 for O.
      if (2 * std::ranges::count_if(below, is_number) > std::ssize(below) && !chunks::are_tags(below)) {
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
  const Evidence shown(rows, sample.breaks.size());
  if (shown.has_tags && !shown.has_fractions && (!sample.breaks.empty() || !shown.has_header)) return "conll";
  if (shown.has_tags && shown.has_words && !sample.breaks.empty() && !shown.has_header) return "conll";
  if (shown.has_header) return "csv";
  if (sample.breaks.empty() && (shown.has_numbers || sample.has_tabs)) return "csv";
  if (shown.has_fractions && !shown.has_words && !shown.has_tags && sample.breaks.size() <= 2) return "csv";
  constexpr std::size_t long_sentence = 20;
  const bool may_be_stray = sample.has_tabs && sample.breaks.size() == 1 && sample.lines.size() > 2 * long_sentence;
  if (!sample.breaks.empty() && shown.has_words && !shown.has_fractions && !may_be_stray) return "conll";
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

bool is_markup(std::string_view line) {
  const auto opens = [&](std::string_view start) { return lower_case(line).starts_with(start); };
  return line == "{" || line == "[" || std::ranges::any_of(words(R"({" [{ [[ <?xml <!doctype <html)"), opens);
}

/// A column file has its words first, where CRFsuite's has its labels, which are far fewer.
bool may_have_label_first(const Sample& sample) {
  std::vector<std::set<std::string>> values(sample.rows[0].size());
  std::size_t changes = 0;  // of the first cell
  for (std::size_t r = 0; r < sample.rows.size(); ++r) {
    const Cells& row = sample.rows[r];
    for (std::size_t c = 0; c < std::min(row.size(), values.size()); ++c) values[c].insert(row[c]);
    if (r > 0 && row[0] != sample.rows[r - 1][0]) ++changes;
  }
  const std::size_t most = std::ranges::max(values, {}, &std::set<std::string>::size).size();
  const bool has_words_later = most > 2 * values[0].size() && 4 * most > sample.rows.size();
  const bool varies_within_sentences = changes > sample.breaks.size() && !std::ranges::all_of(values[0], is_digits);
  return sample.has_tabs && has_words_later && varies_within_sentences && !chunks::are_tags(values.back());
}

/// Lines of plain cells have no mark of a format. Empty if they are not even that.
std::string format_of_cells(const Sample& sample) {
  if (!sample.has_tabs && sample.most_lines_hold(",;")) return "csv";
  const std::vector<Cells> rows = of_commonest_width(sample.rows);
  const bool is_regular = 2 * rows.size() > sample.rows.size();
  if (is_regular && rows[0].size() > 1) return table_or_sentences(sample, rows);
  if (std::ranges::any_of(sample.lines, is_svmlight_line)) return "svmlight";
  if (sample.has_tabs && !sample.breaks.empty()) return "conll";
  if (sample.lines[0].find_first_of(",;\t") != std::string_view::npos) return "csv";
  if (is_regular) refuse("{}: there are no features: the lines hold only one word each", sample.where);
  return {};
}

std::string shown_by(const Sample& sample, const Schema& asked) {
  if (is_markup(sample.lines[0])) return {};
  for (const Format& format : formats()) {
    if (format.recognise != nullptr && format.recognise(sample, asked)) return format.name;
  }
  std::string format = format_of_cells(sample);
  if (format == "conll" && asked.label.empty() && may_have_label_first(sample))
    sample.refuse_both("crfsuite", "conll", "with the label first or last");
  return format;
}

}  // namespace

const Format* format_by_signature(std::string_view text) {
  const auto opens_it = [&](const Format& format) {
    return format.has_signature != nullptr && format.has_signature(text);
  };
  const auto found = std::ranges::find_if(formats(), opens_it);
  return found != formats().end() ? &*found : nullptr;
}

std::string guess_format(TextFile& file, const Schema& asked) {
  if (const Format* const format = format_by_signature(file.preview())) return format->name;
  if (!asked.feature_template.empty() || !asked.numeric.empty()) return "conll";
  const Sample sample(file);
  if (sample.lines.empty()) return "svmlight";
  refuse_foreign_format(file.preview(), sample, asked);
  const bool is_told = asked.header != "auto" || asked.decimal != "auto" || !asked.example.empty() ||
                       !asked.weight.empty() || !asked.group.empty() || !asked.ignored.empty() ||
                       !asked.categorical.empty() || !asked.labels.empty() || !asked.words.empty() ||
                       !asked.letters.empty() || !asked.text.empty();
  if (is_told && !is_svmlight_line(sample.lines.back()) && sample.breaks.size() < 2) return "csv";
  std::string format = shown_by(sample, asked);
  if (format.empty()) {
    const Cells choices = words(format_choices());
    refuse("{}: this is in none of the formats that ssvm reads: {}. If it is, name it in data.format", sample.where,
           join(std::span(choices).subspan(1)));
  }
  return format;
}

}  // namespace ssvm
