#include "readers/macro.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <map>
#include <ssvm/labels.hpp>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// Wapiti's expressions have only ^, $, ., ?, a * that is not greedy, and classes whose capitals are their complements.
std::string in_icu_syntax(std::string_view expression) {
  static const std::map<char, std::string> classes{{'a', R"(\p{L})"},      {'d', R"(\p{Nd})"},     {'l', R"(\p{Ll})"},
                                                   {'u', R"(\p{Lu})"},     {'p', R"(\p{P}\p{S})"}, {'s', R"(\s)"},
                                                   {'w', R"(\p{L}\p{Nd})"}};
  std::string result;
  for (std::size_t at = 0; at < expression.size(); ++at) {
    const bool is_escaped = expression[at] == '\\' && at + 1 < expression.size();
    if (is_escaped) ++at;
    const char c = expression[at];
    const char small = lower_case({&c, 1})[0];
    const bool is_anchor = (c == '^' && at == 0) || (c == '$' && at + 1 == expression.size());
    if (is_escaped && classes.contains(small)) {
      result += fmt::format("[{}{}]", c == small ? "" : "^", classes.at(small));
    } else if (!is_escaped && (is_anchor || c == '.' || c == '?' || c == '*')) {
      result += c == '*' ? "*?" : std::string(1, c);
    } else {
      result += std::ispunct(static_cast<unsigned char>(c)) != 0 ? std::string{'\\', c} : std::string(1, c);
    }
  }
  return result;
}

}  // namespace

std::size_t closing_bracket(std::string_view text) {
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ']' && !is_quoted) return at;
    if (text[at] == '"') is_quoted = !is_quoted;
    if (text[at] == '\\') ++at;
  }
  return std::string_view::npos;
}

bool stands_for_no_number(std::string_view cell) {
  constexpr std::array<std::string_view, 7> marks{"", "_", "-", "?", "NA", "NaN", "nan"};
  return std::ranges::count(marks, cell) > 0;
}

Macro Macro::take(std::string_view& text, const std::string& origin) {
  const std::size_t end = closing_bracket(text);
  const std::size_t quote = text.find('"');
  const bool is_framed =
      end != std::string_view::npos && end > 2 && text[2] == '[' && has_word("x X s n t T m M", text.substr(1, 1));
  const bool takes_expression = is_framed && has_word("t T m M", text.substr(1, 1));
  const std::vector<std::string> numbers =
      is_framed ? split(text.substr(3, std::min(end, quote) - 3), ',') : std::vector<std::string>();
  if (numbers.size() != (takes_expression ? 3 : 2) || takes_expression != (quote < end) || numbers[0].empty()) {
    refuse(
        "expected %x[OFFSET,COLUMN], also with X, s or n, or %t[OFFSET,COLUMN,\"EXPRESSION\"], also with m; found {}",
        cite(text));
  }
  Macro macro{origin, std::string(text.substr(0, end + 1)), text[1], numbers[0].starts_with('@')};
  const double offset = to_number(numbers[0].substr(macro.is_absolute ? 1 : 0)).value_or(0.5);
  if (offset != std::floor(offset) || std::abs(offset) > 1e6)
    refuse("the offset in {} is not a whole number", cite(macro.text));
  if (!is_digits(numbers[1]) || numbers[1].size() > 6)
    refuse("the data has no column for {}; they count from 0", cite(macro.text));
  macro.offset = static_cast<std::ptrdiff_t>(offset);
  macro.column = std::stoul(numbers[1]);
  if (takes_expression) {
    macro.expression = text.substr(quote + 1, text.rfind('"', end) - quote - 1);
    macro.pattern.emplace(in_icu_syntax(macro.expression));
  }
  text.remove_prefix(end + 1);
  return macro;
}

std::string Macro::apply(std::string_view cell) const {
  if (letter == 's') return unicode::shape(cell);
  std::optional<std::string> found;
  try {
    found = pattern ? pattern->find(cell) : std::string(cell);
  } catch (const InputError& cause) {
    refuse("{}: {} {} on the token {}; use fewer * and ?", origin, cite(text), cause.what(), cite(cell));
  }
  if (letter == 't' || letter == 'T') return found ? "true" : "false";
  return letter == 'X' || letter == 'M' ? unicode::lower_case(found.value_or("")) : found.value_or("");
}

}  // namespace ssvm
