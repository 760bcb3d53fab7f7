#include "report/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "support/random.hpp"

namespace ssvm {
namespace {

/// The mean of one metric over some runs.
class MeanMetric {
 public:
  MeanMetric(const Runs& runs, std::string metric) : metric_(std::move(metric)) {
    for (const Predictions& run : runs.predictions) runs_.emplace_back(run, runs.kinds);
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

constexpr std::size_t resamples_for_interval = 2000;

Interval middle_of(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t tail = values.size() / 40;
  return {values[tail], values[values.size() - 1 - tail]};
}

/// Beyond the last resample the tail is taken as normal, since a correction for many comparisons reaches that far.
double p_value(double difference, std::span<const double> resampled_differences) {
  const auto count = static_cast<double>(resampled_differences.size());
  const auto at_or_below = std::ranges::count_if(resampled_differences, [](double value) { return value <= 0; });
  const auto at_or_above = std::ranges::count_if(resampled_differences, [](double value) { return value >= 0; });
  const auto beyond = static_cast<double>(std::min(at_or_below, at_or_above));
  if (beyond > 0) return std::min(2 * beyond / count, 1.0);
  return std::fmin(1 / count,
                   std::erfc(std::abs(difference) / (std::numbers::sqrt2 * deviation(resampled_differences))));
}

}  // namespace

PairedDifference paired_difference(const Runs& first, const Runs& second, const std::string& metric) {
  const MeanMetric of_first(first, metric);
  const MeanMetric of_second(second, metric);
  PairedDifference result{difference_of(of_second(), of_first()), of_first.examples(), {}};
  if (!of_first.can_be_resampled(result.examples) || !of_second.can_be_resampled(result.examples)) return result;
  const std::vector<double> differences =
      resampled(result.examples, resamples_for_interval,
                [&](std::span<const double> times) { return difference_of(of_second(times), of_first(times)); });
  result.interval = middle_of(differences);
  // No paired test can say more than that every example favours one side.
  result.p = std::max(p_value(result.difference, differences), std::pow(0.5, result.examples - 1));
  return result;
}

void correct_for_their_number(std::vector<PairedDifference*> differences) {
  std::erase_if(differences, [](const PairedDifference* one) { return std::isnan(one->p); });
  std::ranges::stable_sort(differences, {}, &PairedDifference::p);
  double highest = 0;
  for (std::size_t rank = 0; rank < differences.size(); ++rank) {
    highest = std::max(highest, static_cast<double>(differences.size() - rank) * differences[rank]->p);
    differences[rank]->p = std::min(highest, 1.0);
  }
}

std::optional<Interval> interval_of(const Runs& runs, const std::string& metric) {
  constexpr std::size_t resamples = 400;
  const MeanMetric mean(runs, metric);
  if (!mean.can_be_resampled(mean.examples())) return std::nullopt;
  return middle_of(resampled(mean.examples(), resamples, mean));
}

double standard_error(const Runs& runs, const std::string& metric) {
  constexpr std::size_t resamples = 100;
  const MeanMetric mean(runs, metric);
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
