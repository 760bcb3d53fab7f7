#include "model/calibration.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace ssvm {
namespace {

/// The knots stand at these multiples of the median lead of the best label.
constexpr std::array knot_places{0.0, 0.25, 0.5, 1.0, 2.0};
constexpr int pieces = 2 * knot_places.size();  // of g, and then of h
/// In those units, each slope is drawn to this one with this weight, which tells only where there are few choices.
constexpr double usual_slope = 1;
constexpr double prior_weight = 0.1;
constexpr double least_slope = 1e-3;

using Slopes = Eigen::Matrix<double, pieces, 1>;
using Curvature = Eigen::Matrix<double, pieces, pieces>;

/// How much of x lies after a knot and before the next.
double length_in(std::span<const double> knots, std::size_t piece, double x) {
  return std::clamp(x - knots[piece], 0.0, piece + 1 < knots.size() ? knots[piece + 1] - knots[piece] : HUGE_VAL);
}

double lead_of(std::span<const double> gaps) {
  double lead = HUGE_VAL;
  for (const double gap : gaps) lead = gap > 0 ? std::min(lead, gap) : lead;
  return lead;
}

/// What each slope multiplies in a label's exponent.
double term(std::span<const double> knots, std::size_t slope, double gap, double lead) {
  if (gap == 0) return 0;
  return length_in(knots, slope % knots.size(), slope < knots.size() ? gap : lead);
}

double median_lead(const ChoiceSample& sample) {
  std::vector<double> leads;
  for (std::size_t choice = 0; choice < sample.size(); ++choice) {
    const double lead = lead_of(sample.gaps_of(choice));
    if (lead < HUGE_VAL) leads.push_back(lead);
  }
  std::ranges::sort(leads);
  return leads.empty() ? 1 : leads[leads.size() / 2];
}

/// The negative log-likelihood, which is convex in the slopes.
struct Objective {
  Objective(const ChoiceSample& sample, double unit, const Slopes& slopes)
      : value(prior_weight * (slopes.array() - usual_slope).square().sum() / 2),
        gradient(prior_weight * (slopes.array() - usual_slope)),
        curvature(prior_weight * Curvature::Identity()) {
    for (std::size_t choice = 0; choice < sample.size(); ++choice)
      add(sample.gaps_of(choice), sample.truths[choice], unit, slopes);
  }

  void add(std::span<const double> gaps, std::size_t truth, double unit, const Slopes& slopes) {
    constexpr double negligible = 25;
    const double lead = lead_of(gaps) / unit;
    double total = 0;
    std::array<double, pieces> mean{};
    std::array<std::array<double, pieces>, pieces> square{};
    for (std::size_t label = 0; label < gaps.size(); ++label) {
      std::array<double, pieces> lengths{};
      for (std::size_t j = 0; j < lengths.size(); ++j) lengths[j] = term(knot_places, j, gaps[label] / unit, lead);
      const double exponent = std::inner_product(lengths.begin(), lengths.end(), slopes.data(), 0.0);
      if (label == truth) {
        value += exponent;
        gradient += Slopes(lengths.data());
      }
      if (exponent > negligible) continue;
      const double share = std::exp(-exponent);
      total += share;
      for (std::size_t j = 0; j < lengths.size(); ++j) {
        mean[j] += share * lengths[j];
        for (std::size_t k = 0; k <= j; ++k) square[j][k] += share * lengths[j] * lengths[k];
      }
    }
    value += std::log(total);
    for (int j = 0; j < pieces; ++j) {
      gradient[j] -= mean[j] / total;
      for (int k = 0; k <= j; ++k) curvature(j, k) += (square[j][k] - mean[j] * mean[k] / total) / total;
    }
  }

  /// Newton's, for the slopes that are not held at their bound.
  Slopes step_from(const Slopes& slopes) const {
    Curvature free = curvature;
    Slopes pull = -gradient;
    for (int j = 0; j < pieces; ++j) {
      if (slopes[j] > least_slope || pull[j] > 0) continue;
      free.row(j).setZero();
      free.col(j).setZero();
      free(j, j) = 1;
      pull[j] = 0;
    }
    return free.llt().solve(pull);
  }

  double value;
  Slopes gradient;
  Curvature curvature;  // its lower triangle
};

}  // namespace

void ChoiceSample::add(std::span<const double> scores, std::int32_t truth) {
  if (truth < 0 || std::cmp_greater_equal(truth, scores.size()) || !std::isfinite(scores[truth])) return;
  const double best = std::ranges::max(scores);
  for (const double score : scores) gaps.push_back(best - score);
  start.push_back(gaps.size());
  truths.push_back(truth);
}

void ChoiceSample::add(const ChoiceSample& other) {
  for (const std::size_t end : std::span(other.start).subspan(1)) start.push_back(gaps.size() + end);
  gaps.insert(gaps.end(), other.gaps.begin(), other.gaps.end());
  truths.insert(truths.end(), other.truths.begin(), other.truths.end());
}

double Reliability::error() const {
  double sum = 0;
  for (std::size_t bin = 0; bin < count.size(); ++bin) sum += count[bin] * std::abs(confidence[bin] - accuracy[bin]);
  return sum / std::reduce(count.begin(), count.end());
}

Calibration Calibration::fit(const ChoiceSample& sample) {
  if (sample.size() == 0) return {};
  constexpr int most_tries = 40;
  constexpr double least_gain = 0.01;
  const double unit = median_lead(sample);
  Slopes slopes = Slopes::Constant(usual_slope);
  Objective objective(sample, unit, slopes);
  double length = 1;
  for (int tries = 0; tries < most_tries; ++tries) {
    const Slopes step = objective.step_from(slopes);
    if (-step.dot(objective.gradient) < least_gain) break;
    const Slopes next = (slopes + length * step).cwiseMax(least_slope);
    const Objective tried(sample, unit, next);
    if (tried.value < objective.value) {
      slopes = next;
      objective = tried;
      length = 1;
    } else {
      length /= 2;
    }
  }
  Calibration calibration;
  for (const double place : knot_places) calibration.knots.push_back(place * unit);
  for (const double slope : slopes) calibration.slopes.push_back(slope / unit);
  return calibration;
}

void Calibration::apply(std::span<double> scores) const {
  const double best = std::ranges::max(scores);
  for (double& score : scores) score = score < best ? best - score : 0;
  const double lead = lead_of(scores);
  for (double& score : scores) {
    double exponent = 0;
    for (std::size_t j = 0; j < slopes.size(); ++j) exponent += slopes[j] * term(knots, j, score, lead);
    score = std::exp(-exponent);
  }
  const double total = std::reduce(scores.begin(), scores.end());
  for (double& share : scores) share /= total;
}

Reliability Calibration::reliability_on(const ChoiceSample& sample) const {
  constexpr std::size_t bins = 10;
  std::array<std::array<double, 3>, bins> sums{};
  std::vector<double> shares;
  for (std::size_t choice = 0; choice < sample.size(); ++choice) {
    shares.clear();
    for (const double gap : sample.gaps_of(choice)) shares.push_back(-gap);
    apply(shares);
    const auto likeliest = std::ranges::max_element(shares);
    auto& [confidence, right, count] = sums[std::min(static_cast<std::size_t>(*likeliest * bins), bins - 1)];
    confidence += *likeliest;
    right += std::cmp_equal(likeliest - shares.begin(), sample.truths[choice]) ? 1 : 0;
    ++count;
  }
  Reliability reliability;
  for (const auto& [confidence, right, count] : sums) {
    if (count == 0) continue;
    reliability.confidence.push_back(confidence / count);
    reliability.accuracy.push_back(right / count);
    reliability.count.push_back(count);
  }
  return reliability;
}

}  // namespace ssvm
