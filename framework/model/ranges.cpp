#include "model/ranges.hpp"

#include <algorithm>
#include <array>

namespace ssvm {
namespace {

struct RangedOption {
  std::string_view name;
  Range range;
  std::optional<double> (*value)(const FitOptions&);
};

template <auto Member>
std::optional<double> value_of(const FitOptions& options) {
  return options.*Member;
}

constexpr const char* needs_psd = "or the kernel is not positive semi-definite, which would void the proof";

constexpr std::array<RangedOption, 16> ranged_options{{
    {"seed", {0, largest_count}, value_of<&FitOptions::seed>},
    {"count", {1, largest_count}, value_of<&FitOptions::count>},
    {"min_count", {0, largest_count}, value_of<&FitOptions::min_count>},
    {"epochs", {1, largest_count}, value_of<&FitOptions::epochs>},
    {"gamma", {above_zero, HUGE_VAL, needs_psd}, value_of<&FitOptions::gamma>},
    {"bandwidth", {1e-150, 1e150}, value_of<&FitOptions::bandwidth>},
    {"coef0", {0, HUGE_VAL, needs_psd}, value_of<&FitOptions::coef0>},
    {"degree", {1, 1000}, value_of<&FitOptions::degree>},
    {"cache_mb", {0, 1e9}, value_of<&FitOptions::cache_mb>},
    {"c", {above_zero}, value_of<&FitOptions::c>},
    {"l1", {0}, value_of<&FitOptions::l1>},
    {"tolerance", {1e-14, 0.5}, value_of<&FitOptions::tolerance>},
    {"max_passes", {1, largest_count}, value_of<&FitOptions::max_passes>},
    {"max_seconds", {0}, value_of<&FitOptions::max_seconds>},
    {"folds", {0, largest_count}, value_of<&FitOptions::folds>},
    {"repeats", {1, 1000}, value_of<&FitOptions::repeats>},
}};

}  // namespace

std::optional<std::string> Range::rule_broken_by(double value) const {
  if (!std::isfinite(value)) return "a number, such as 0.5 or 1e-3";
  if (value > most) return fmt::format("at most {}", most);
  if (value >= least) return std::nullopt;
  const std::string rule = least == above_zero ? "above 0" : fmt::format("at least {}", least);
  return reason != nullptr ? rule + ", " + reason : rule;
}

Range range_of(std::string_view option) {
  const auto* const found = std::ranges::find(ranged_options, option, &RangedOption::name);
  if (found == ranged_options.end()) fail("no option is called {}", option);
  return found->range;
}

void require_ranges(const FitOptions& options) {
  for (const auto& [name, range, value_in] : ranged_options) {
    const std::optional<double> value = value_in(options);
    if (!value) continue;
    if (const auto rule = range.rule_broken_by(*value))
      reject({std::string(name)}, "`{}` is {}, but must be {}", name, *value, *rule);
  }
}

}  // namespace ssvm
