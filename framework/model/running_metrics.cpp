#include "model/running_metrics.hpp"

#include <algorithm>

#include "model/metrics/pooled.hpp"

namespace ssvm {

RunningMetrics::RunningMetrics(std::vector<MetricKind> kinds) : kinds_(std::move(kinds)) {
  sums_.ratios.resize(std::ranges::count(kinds_, false, &MetricKind::is_pooled));
}

void RunningMetrics::add(const Predictions& part) {
  examples_ += part.size();
  sums_.kind = part.kind;
  sums_.labels = part.labels;
  for (std::size_t i = 0; i < part.ratios.size(); ++i) {
    Ratio& sum = sums_.ratios[i % sums_.ratios.size()];
    sum.numerator += part.ratios[i].numerator;
    sum.denominator += part.ratios[i].denominator;
  }
  numbers_.add(part);
  if (part.kind == LabelKind::other || part.kind == LabelKind::numbers) return;
  for (std::size_t line = 0; line < part.truth.size(); ++line) ++confusions_[{part.truth[line], part.predicted[line]}];
}

std::map<std::string, double> RunningMetrics::values() const {
  std::map<std::string, double> values = Measurer(sums_, kinds_).all();
  Predictions distinct{.kind = sums_.kind, .labels = sums_.labels};
  std::vector<double> counts;
  for (const auto& [labels, count] : confusions_) {
    distinct.truth.push_back(labels.first);
    distinct.predicted.push_back(labels.second);
    distinct.example_start.push_back(distinct.truth.size());
    counts.push_back(count);
  }
  const Pool pool(distinct, numbers_);
  const std::vector<double> once(std::max(numbers_.scores.size(), numbers_.targets.size()), 1);
  for (const PooledMetric* metric : all_pooled_metrics) {
    if (std::ranges::count(kinds_, metric->name, &MetricKind::name) == 0 || values.contains(metric->name)) continue;
    values[metric->name] = metric->compute(pool, metric->needs_numbers ? once : counts);
  }
  return values;
}

}  // namespace ssvm
