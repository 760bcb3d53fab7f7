#include "model/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <ssvm/labels.hpp>

#include "model/metrics/pooled.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {

std::vector<MetricKind> pooled_metrics(const Labelling& labelling) {
  std::vector<MetricKind> kinds;
  for (const PooledMetric* metric : all_pooled_metrics) {
    if (metric->applies(labelling)) kinds.push_back({metric->name, metric->higher_is_better, false, true});
  }
  return kinds;
}

std::vector<LabelScore> by_label(const Predictions& predictions) {
  std::vector<LabelScore> scores = Tally(predictions, predictions.kind).scores(std::vector(predictions.size(), 1.0));
  std::erase_if(scores, std::not_fn(&LabelScore::occurs));
  std::ranges::sort(scores, {}, [](const LabelScore& score) {
    return std::pair(to_number(score.label).value_or(HUGE_VAL), score.label);
  });
  return scores;
}

void NumbersOfExamples::add(const Predictions& predictions) {
  for (std::size_t e = 0; e < predictions.truth.size(); ++e) {
    if (!predictions.scores.empty()) {
      scores.push_back(predictions.scores[e]);
      is_positive.push_back(predictions.truth[e] == predictions.labels.at(1));
    } else if (predictions.kind == LabelKind::numbers) {
      targets.push_back(to_number(predictions.truth[e]).value_or(NAN));
      guesses.push_back(to_number(predictions.predicted[e]).value_or(NAN));
    }
  }
}

Pool::Pool(const Predictions& measured, const NumbersOfExamples& their_numbers)
    : predictions(measured),
      numbers(their_numbers),
      tally(measured, measured.kind == LabelKind::chunk_tags ? LabelKind::classes : measured.kind),
      by_score(numbers.scores.size()) {
  std::iota(by_score.begin(), by_score.end(), 0);
  std::ranges::sort(by_score, std::greater(), [&](std::size_t e) { return numbers.scores[e]; });
}

Measurer::Measurer(const Predictions& predictions, std::vector<MetricKind> kinds)
    : predictions_(predictions),
      kinds_(std::move(kinds)),
      ratio_count_(std::ranges::count(kinds_, false, &MetricKind::is_pooled)),
      numbers_(std::make_shared<NumbersOfExamples>()) {
  numbers_->add(predictions);
  pool_ = std::make_shared<Pool>(predictions, *numbers_);
}

double Measurer::value(const std::string& metric, std::span<const double> times) const {
  const auto kind = std::ranges::find(kinds_, metric, &MetricKind::name);
  if (kind == kinds_.end()) fail("the metric {} was not measured", cite(metric));
  if (!kind->is_pooled) return of_ratios(kind - kinds_.begin(), times);
  const auto* const pooled = std::ranges::find(all_pooled_metrics, metric, &PooledMetric::name);
  if (pooled == all_pooled_metrics.end()) fail("this release does not know the metric {}", cite(metric));
  return (*pooled)->compute(*pool_, times);
}

std::map<std::string, double> Measurer::all() const {
  const std::vector<double> once(examples(), 1);
  std::map<std::string, double> values;
  for (const MetricKind& kind : kinds_) {
    if (!kind.is_pooled || !predictions_.truth.empty()) values[kind.name] = value(kind.name, once);
  }
  return values;
}

double Measurer::of_ratios(std::size_t metric, std::span<const double> times) const {
  Ratio sum{};
  for (std::size_t e = 0; e < times.size(); ++e) {
    const Ratio& ratio = predictions_.ratios[e * ratio_count_ + metric];
    sum.numerator += times[e] * ratio.numerator;
    sum.denominator += times[e] * ratio.denominator;
  }
  const double ratio = share_of(sum.numerator, sum.denominator);
  return kinds_[metric].root ? std::sqrt(ratio) : ratio;
}

}  // namespace ssvm
