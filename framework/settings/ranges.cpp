#include "settings/ranges.hpp"

#include <ssvm/labels.hpp>

#include "data/limits.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

std::optional<double> number_or_power(std::string_view text) {
  const std::size_t caret = text.find('^');
  const std::optional<double> base = to_number(trim(text.substr(0, caret)));
  if (!base || caret == std::string_view::npos) return base;
  const std::optional<double> exponent = to_number(trim(text.substr(caret + 1)));
  return exponent ? std::optional(std::pow(*base, *exponent)) : std::nullopt;
}

/// As one would have typed it: 0.6 for 3 × 0.2, but a power of two in full.
std::string spelling_of(double value) {
  int exponent = 0;
  return std::frexp(value, &exponent) == 0.5 ? fmt::format("{}", value) : fmt::format("{:.15g}", value);
}

/// Where the x or the + stands. A + may also be the sign of a number or of an exponent.
std::size_t place_of_operator(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); ++at) {
    if ((text[at] == 'x' || text[at] == '+') && number_or_power(text.substr(0, at))) return at;
  }
  return text.size();
}

}  // namespace

std::vector<std::string> values_of_range(std::string_view text, const std::string& origin) {
  const std::size_t dots = text.find("..");
  const std::optional<double> first = number_or_power(text.substr(0, dots));
  if (!first || to_number(text) || text.find('/') != std::string_view::npos) return {std::string(text)};
  if (dots == std::string_view::npos) return {spelling_of(*first)};

  const std::string_view rest = text.substr(dots + 2);
  const std::size_t sign = place_of_operator(rest);
  const bool multiplies = rest.substr(sign).starts_with('x');
  const std::optional<double> last = number_or_power(rest.substr(0, sign));
  const std::optional<double> step = sign < rest.size() ? number_or_power(rest.substr(sign + 1)) : 1;
  if (!last || !step)
    refuse("{}: the range {} must be FROM .. TO, with + STEP or x FACTOR after it if needed", origin, cite(text));
  constexpr double rounding = 1e-9;
  const double steps = (multiplies ? std::log(*last / *first) / std::log(*step) : (*last - *first) / *step) + rounding;
  if (!(steps >= 0) || std::isinf(steps)) refuse("{}: the range {} never reaches its end", origin, cite(text));
  if (steps >= limits::trials)
    refuse("{}: the range {} passes the limit of {} trials", origin, cite(text), limits::trials);

  if (sign == rest.size() && steps - std::floor(steps) > 2 * rounding)
    refuse("{}: the range {} misses its end in steps of 1; add x FACTOR or + STEP", origin, cite(text));

  std::vector<std::string> values;
  for (int k = 0; k <= static_cast<int>(steps); ++k) {
    const double value = multiplies ? *first * std::pow(*step, k) : *first + k * *step;
    values.push_back(spelling_of(!multiplies && std::abs(value) < rounding * std::abs(*step) ? 0 : value));
  }
  return values;
}

}  // namespace ssvm
