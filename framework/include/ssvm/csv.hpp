// Splits CSV text into cells as RFC 4180 has it, for the host and for plugins that take a table.
#pragma once

#include <algorithm>
#include <map>
#include <ssvm/labels.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace ssvm::csv {

struct Record {
  std::size_t line = 0;  // where it starts, from 1
  std::vector<std::string> cells;
};

inline bool is_blank(const Record& record) { return std::ranges::all_of(record.cells, &std::string::empty); }

namespace detail {

/// Removes one cell from the front of `text`, up to its separator or line end. Empty if a quote is never closed.
inline std::optional<std::string> take_cell(std::string_view& text, char separator) {
  const auto is_space = [&](char c) { return c == ' ' || (c == '\t' && separator != '\t'); };
  const auto ends_cell = [&](char c) { return c == separator || c == '\n' || (separator == ' ' && c == '\t'); };
  const char* const end = text.data() + text.size();
  const char* const first = std::find_if_not(text.data(), end, is_space);
  const char* plain_from = first;
  if (first != end && *first == '"') {
    std::string cell;
    const char* at = first + 1;
    while (at != end) {
      const bool is_doubled_quote = *at == '"' && at + 1 != end && at[1] == '"';
      if (*at == '"' && !is_doubled_quote) break;
      cell += *at;
      at += is_doubled_quote ? 2 : 1;
    }
    if (at == end) return std::nullopt;
    plain_from = separator == ' ' ? at + 1 : std::find_if_not(at + 1, end, is_space);
    if (plain_from == end || ends_cell(*plain_from)) {
      text = {plain_from, end};
      return cell;
    }
    // More text follows, as in `"Big" Jim`, so the quotes are text too. They cannot join lines.
    if (cell.find('\n') != std::string::npos) return std::nullopt;
  }
  const char* last = std::find_if(plain_from, end, ends_cell);
  text = {last, end};
  while (last != first && is_space(last[-1])) --last;
  return std::string(first, last);
}

}  // namespace detail

/// Calls visit(record) for each record; an empty line has no cells. Returns the line of a quote that is never
/// closed, or 0. The separator ' ' stands for any run of spaces and tabs. A quote is text unless a pair of them
/// encloses a whole cell.
template <class Visit>
std::size_t parse_all(std::string_view text, char separator, const Visit& visit) {
  Record record;
  for (std::size_t line = 1; !text.empty(); ++line) {
    record.line = line;
    record.cells.clear();
    const std::size_t indent = std::min(text.find_first_not_of(separator == ' ' ? " \t" : " "), text.size());
    bool has_cell = indent < text.size() && text[indent] != '\n';
    if (!has_cell) text.remove_prefix(std::min(indent + 1, text.size()));
    while (has_cell) {
      std::optional<std::string> cell = detail::take_cell(text, separator);
      if (!cell) return line;
      line += std::ranges::count(*cell, '\n');
      record.cells.push_back(std::move(*cell));
      if (separator == ' ') text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
      has_cell = !text.empty() && text[0] != '\n';
      if (!text.empty() && (separator != ' ' || !has_cell)) text.remove_prefix(1);
    }
    visit(record);
  }
  return 0;
}

/// Likewise, for the records that have any text.
template <class Visit>
std::size_t parse(std::string_view text, char separator, const Visit& visit) {
  return parse_all(text, separator, [&](Record& record) {
    if (!is_blank(record)) visit(record);
  });
}

/// The separator that cuts the most of the first records into equally many cells. The comma loses
/// ties, since it may be a decimal mark. Cells may hold spaces, so those must cut twice as many.
inline char separator_of(std::string_view text) {
  constexpr std::size_t sample_bytes = 1 << 16;
  const std::string_view sample = text.substr(0, text.find('\n', sample_bytes));
  std::pair<std::size_t, char> best{0, ','};
  for (const char separator : {'\t', ';', ',', ' '}) {
    std::map<std::size_t, std::size_t> records_of_width;
    parse(sample, separator, [&](const Record& record) {
      const std::size_t agreeing = ++records_of_width[record.cells.size()];
      if (record.cells.size() > 1 && agreeing > (separator == ' ' && best.second != ' ' ? 2 : 1) * best.first)
        best = {agreeing, separator};
    });
  }
  return best.second;
}

/// A cell as a number, with a decimal comma allowed unless commas separate the cells.
inline std::optional<double> number(std::string cell, char separator) {
  if (separator != ',') std::ranges::replace(cell, ',', '.');
  return to_number(cell);
}

}  // namespace ssvm::csv
