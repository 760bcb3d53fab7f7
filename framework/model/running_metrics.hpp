#pragma once

#include "model/metrics.hpp"

namespace ssvm {

/// The metrics of predictions that come in parts, and are too many to keep. It keeps sums and counts, and only for the
/// metrics of scores and of numbers does it keep a number or two for each example.
class RunningMetrics {
 public:
  explicit RunningMetrics(std::vector<MetricKind> kinds);

  /// They must have labels.
  void add(const Predictions& part);
  std::size_t examples() const { return examples_; }
  const std::vector<MetricKind>& kinds() const { return kinds_; }
  /// As Measurer::all() would give them.
  std::map<std::string, double> values() const;

 private:
  std::vector<MetricKind> kinds_;
  std::size_t examples_ = 0;
  Predictions sums_;  // with the ratios of all the examples as those of one
  std::map<std::pair<std::string, std::string>, double> confusions_;  // how many lines have a truth and a prediction
  NumbersOfExamples numbers_;
};

}  // namespace ssvm
