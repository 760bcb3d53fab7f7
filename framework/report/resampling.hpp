// How sure a figure is, by Efron's bootstrap over whole examples. Several runs, such as seeds or repeats, count by
// their mean.
#pragma once

#include <optional>

#include "model/metrics.hpp"

namespace ssvm {

struct PairedDifference {
  double difference = 0;  // second − first
  std::size_t examples = 0;
  std::optional<std::pair<double, double>> interval;  // 95%; none under 10 examples, or if runs differ in theirs
};

/// Compares two settings on the same examples, with a percentile interval.
PairedDifference paired_difference(std::span<const Predictions> first, std::span<const Predictions> second,
                                   const std::vector<MetricKind>& kinds, const std::string& metric);

/// 0 where there would be no interval.
double standard_error(std::span<const Predictions> runs, const std::vector<MetricKind>& kinds,
                      const std::string& metric);

/// The standard deviation of a sample.
double deviation(std::span<const double> values);

}  // namespace ssvm
