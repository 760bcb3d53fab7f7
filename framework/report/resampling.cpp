#include "report/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/random.hpp"

namespace ssvm {
namespace {

/// The mean of one metric over some runs.
class MeanMetric {
 public:
  MeanMetric(std::span<const Predictions> runs, const std::vector<MetricKind>& kinds, std::string metric)
      : metric_(std::move(metric)) {
    for (const Predictions& run : runs) runs_.emplace_back(run, kinds);
  }

  std::size_t examples() const { return runs_.front().examples(); }
  bool can_be_resampled(std::size_t count) const {
    constexpr std::size_t fewest = 10;
    return count >= fewest && std::ranges::all_of(runs_, [&](const Measurer& run) { return run.examples() == count; });
  }

  /// With no `times`, each example counts once.
  double operator()(std::span<const double> times = {}) const {
    double sum = 0;
    for (const Measurer& run : runs_)
      sum += times.empty() ? run.value(metric_, std::vector(run.examples(), 1.0)) : run.value(metric_, times);
    return sum / static_cast<double>(runs_.size());
  }

 private:
  std::string metric_;
  std::vector<Measurer> runs_;
};

/// Equal means of other terms may differ in their last digits, which must not decide a verdict.
double difference_of(double second, double first) {
  constexpr double last_digits = 1e-12;
  return std::abs(second - first) <= last_digits * std::abs(first) ? 0 : second - first;
}

template <class Statistic>
std::vector<double> resampled(std::size_t examples, std::size_t resamples, const Statistic& statistic) {
  Random random(0);
  std::vector<double> times;
  std::vector<double> values(resamples);
  for (double& value : values) {
    times.assign(examples, 0);
    for (std::size_t drawn = 0; drawn < examples; ++drawn) ++times[random.below(examples)];
    value = statistic(times);
  }
  return values;
}

}  // namespace

PairedDifference paired_difference(std::span<const Predictions> first, std::span<const Predictions> second,
                                   const std::vector<MetricKind>& kinds, const std::string& metric) {
  const MeanMetric of_first(first, kinds, metric);
  const MeanMetric of_second(second, kinds, metric);
  PairedDifference result{difference_of(of_second(), of_first()), of_first.examples(), {}};
  if (!of_first.can_be_resampled(result.examples) || !of_second.can_be_resampled(result.examples)) return result;
  constexpr std::size_t resamples = 2000;
  constexpr std::size_t tail = resamples / 40;
  std::vector<double> differences = resampled(result.examples, resamples, [&](std::span<const double> times) {
    return difference_of(of_second(times), of_first(times));
  });
  std::ranges::sort(differences);
  result.interval = {differences[tail], differences[resamples - 1 - tail]};
  return result;
}

double standard_error(std::span<const Predictions> runs, const std::vector<MetricKind>& kinds,
                      const std::string& metric) {
  constexpr std::size_t resamples = 100;
  const MeanMetric mean(runs, kinds, metric);
  return mean.can_be_resampled(mean.examples()) ? deviation(resampled(mean.examples(), resamples, mean)) : 0;
}

double deviation(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (count - 1));
}

}  // namespace ssvm
