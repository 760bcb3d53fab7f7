#pragma once

#include <cmath>
#include <limits>

#include "model/options.hpp"

namespace ssvm {

/// As Range::least, it asks for a value above 0.
inline constexpr double above_zero = std::numeric_limits<double>::min();
/// Past this, not every whole number has a double.
inline constexpr double largest_count = 0x1p53;

/// The values that a number may have.
struct Range {
  /// What the value must be, if it is not: "at least 1".
  std::optional<std::string> rule_broken_by(double value) const;

  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  const char* reason = nullptr;  // for the least
};

/// Of a numeric member of FitOptions, by its name.
Range range_of(std::string_view option);

/// Rejects a number that is out of its range, which could void the proof.
void require_ranges(const FitOptions& options);

}  // namespace ssvm
