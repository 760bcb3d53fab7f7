// How sure a figure is, by Efron's bootstrap over whole examples. Several runs, such as seeds or repeats, count by
// their mean.
#pragma once

#include <cmath>
#include <optional>

#include "model/metrics.hpp"

namespace ssvm {

/// One system's predictions, in each of its runs.
struct Runs {
  std::vector<Predictions> predictions;
  std::vector<MetricKind> kinds;
};

using Interval = std::pair<double, double>;

struct PairedDifference {
  bool is_significant() const { return p <= 0.05; }

  double difference = 0;  // second − first
  std::size_t examples = 0;
  std::optional<Interval> interval;  // 95%; none under 10 examples, or if runs differ in theirs
  double p = NAN;                    // two-sided, where there is an interval
};

/// Compares two systems on the same examples, with a percentile interval. p is the level at which that would reach 0.
PairedDifference paired_difference(const Runs& first, const Runs& second, const std::string& metric);

/// Raises each p by Holm's method, so that the chance of any false verdict among all these is at most the level.
void correct_for_their_number(std::vector<PairedDifference*> differences);

/// Of one system's figure, at 95%.
std::optional<Interval> interval_of(const Runs& runs, const std::string& metric);

/// 0 where there would be no interval.
double standard_error(const Runs& runs, const std::string& metric);

/// The standard deviation of a sample.
double deviation(std::span<const double> values);

}  // namespace ssvm
