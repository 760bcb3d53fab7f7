#include "readers/sample.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {

Sample::Sample(TextFile& file) {
  constexpr std::size_t most_lines = 300;
  std::size_t number = 1;
  bool follows_break = false;
  for (std::string_view rest = file.preview(); !rest.empty() && lines.size() < most_lines; ++number) {
    const std::string_view line = trim(take_line(rest));
    if (line.empty() || is_document_mark(line)) follows_break = !lines.empty();
    if (line.empty() || is_document_mark(line) || line.starts_with('#')) continue;
    if (lines.empty()) where = fmt::format("{}:{}", file.name(), number);
    if (follows_break) breaks.push_back(lines.size());
    follows_break = false;
    lines.push_back(line);
  }
  // Some programs write an empty line after each row.
  if (lines.size() > 3 && breaks.size() + 1 == lines.size()) breaks.clear();
  has_tabs = most_lines_hold("\t");
  for (const std::string_view line : lines) rows.push_back(has_tabs ? split(line, '\t') : words(line));
}

bool Sample::most_lines_hold(const char* characters) const {
  const auto holds = [&](std::string_view line) { return line.find_first_of(characters) != std::string_view::npos; };
  return 2 * std::ranges::count_if(lines, holds) > std::ssize(lines);
}

void Sample::refuse_both(const char* first, const char* second, const char* doubt) const {
  refuse("{}: this may be {} or {}, {}; set data.format to one of them", where, first, second, doubt);
}

}  // namespace ssvm
