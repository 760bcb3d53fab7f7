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

/// Likewise each bias is drawn to 0.
constexpr double bias_prior_weight = 0.3;
/// So many of the commonest labels get a bias of their own. The sample says little of the others.
constexpr std::size_t most_own_biases = 100;

/// The parameters are the slopes, then a bias that all labels share, and then the labels' own. The shared one counts
/// where a choice may also give no label, as the member of a set does.
constexpr int shared_bias = pieces;
constexpr int first_own_bias = pieces + 1;
using Terms = Eigen::Matrix<double, first_own_bias, 1>;
using Eigen::MatrixXd;
using Eigen::VectorXd;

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

/// The sample, and which parameters it is fitted with.
struct Design {
  /// The parameter of a label's own bias, or 0 if it has none.
  int own_bias(std::int32_t label) const { return label == no_label || own_biases.empty() ? 0 : own_biases[label]; }

  const ChoiceSample& sample;
  double unit;
  std::vector<int> own_biases = {};  // by label; empty if no bias is fitted
};

/// The negative log-likelihood, which is convex in the parameters.
class ChoiceLikelihood {
 public:
  ChoiceLikelihood(const Design& design, const VectorXd& at) : parameters(at) {
    VectorXd weights = VectorXd::Constant(at.size(), bias_prior_weight);
    weights.head(pieces).setConstant(prior_weight);
    VectorXd distance = at;
    distance.head(pieces).array() -= usual_slope;
    gradient = weights.cwiseProduct(distance);
    value = gradient.dot(distance) / 2;
    curvature_ = weights.asDiagonal();
    across_.setZero(first_own_bias, at.size());
    own_shares_.resize(at.size());
    for (std::size_t choice = 0; choice < design.sample.size(); ++choice) add(design, choice);
    across_.leftCols<first_own_bias>() = square_;
    curvature_.leftCols<first_own_bias>() += across_.transpose();
  }

  /// Newton's, for the parameters that are not slopes held at their bound.
  VectorXd step() const {
    MatrixXd free = curvature_;
    VectorXd descent = -gradient;
    for (int j = 0; j < pieces; ++j) {
      if (parameters[j] > least_slope || descent[j] > 0) continue;
      free.row(j).setZero();
      free.col(j).setZero();
      free(j, j) = 1;
      descent[j] = 0;
    }
    return free.llt().solve(descent);
  }

  VectorXd parameters;
  double value = 0;
  VectorXd gradient;

 private:
  /// One way to make a choice. The logarithm of its share is −terms · parameters, plus its own bias.
  struct Option {
    Terms terms;
    int own_bias;
    double share;
  };

  void add(const Design& design, std::size_t choice) {
    constexpr double negligible = 25;
    const std::span<const double> gaps = design.sample.gaps_of(choice);
    const LabelsOfChoice labels = design.sample.labels_of(choice);
    const double lead = lead_of(gaps) / design.unit;
    Terms of_rival = Terms::Zero();  // the lead's terms, which all labels but the best share
    for (int j = pieces / 2; j < pieces; ++j) of_rival[j] = length_in(knot_places, j - pieces / 2, lead);
    double total = 0;
    options_.clear();
    for (std::size_t k = 0; k < gaps.size(); ++k) {
      Option option{Terms::Zero(), design.own_bias(labels[k])};
      if (const double gap = gaps[k] / design.unit; gap != 0) {
        option.terms = of_rival;
        for (int j = 0; j < pieces / 2; ++j) option.terms[j] = length_in(knot_places, j, gap);
      }
      option.terms[shared_bias] = labels[k] != no_label && !design.own_biases.empty() ? -1 : 0;
      const double bias = option.own_bias > 0 ? parameters[option.own_bias] : 0;
      const double exponent = option.terms.dot(parameters.head<first_own_bias>()) - bias;
      if (k == design.sample.truths[choice]) {
        value += exponent;
        gradient.head<first_own_bias>() += option.terms;
        if (option.own_bias > 0) gradient[option.own_bias] -= 1;
      }
      if (exponent > negligible && gaps[k] > 0) continue;
      option.share = std::exp(-exponent);
      total += option.share;
      options_.push_back(option);
    }
    value += std::log(total);
    for (Option& option : options_) option.share /= total;
    add_moments();
  }

  /// The logarithm of the total share has the terms' mean in its gradient, and their covariance as its curvature.
  void add_moments() {
    Terms mean = Terms::Zero();
    own_shares_.setZero();
    for (const Option& option : options_) {
      mean += option.share * option.terms;
      if (option.own_bias > 0) own_shares_[option.own_bias] += option.share;
    }
    gradient.head<first_own_bias>() -= mean;
    for (const Option& option : options_) {
      const Terms deviation = option.terms - mean;
      const Terms weighted = option.share * deviation;
      square_.noalias() += weighted.lazyProduct(deviation.transpose());
      if (option.own_bias == 0) continue;
      gradient[option.own_bias] += option.share;
      across_.col(option.own_bias) -= weighted;
      curvature_(option.own_bias, option.own_bias) += option.share;
      const Eigen::Index below = curvature_.rows() - option.own_bias;
      curvature_.col(option.own_bias).tail(below) -= option.share * own_shares_.tail(below);
    }
  }

  MatrixXd curvature_;  // its lower triangle
  // While the choices are added, its first columns are kept apart, where they lie close in memory.
  Eigen::Matrix<double, first_own_bias, first_own_bias> square_ = decltype(square_)::Zero();
  Eigen::Matrix<double, first_own_bias, Eigen::Dynamic> across_;
  VectorXd own_shares_;  // of one choice, by parameter
  std::vector<Option> options_;
};

/// By Newton's method.
ChoiceLikelihood maximise(const Design& design, const VectorXd& start) {
  constexpr int most_tries = 40;
  constexpr double least_gain = 0.01;
  ChoiceLikelihood best(design, start);
  double length = 1;
  for (int tries = 0; tries < most_tries; ++tries) {
    const VectorXd step = best.step();
    if (-step.dot(best.gradient) < least_gain) break;
    VectorXd next = best.parameters + length * step;
    next.head(pieces) = next.head(pieces).cwiseMax(least_slope);
    ChoiceLikelihood tried(design, next);
    if (tried.value < best.value) {
      best = std::move(tried);
      length = 1;
    } else {
      length /= 2;
    }
  }
  return best;
}

std::vector<int> number_own_biases(const std::vector<std::size_t>& counts) {
  Subset labels(counts.size());
  std::iota(labels.begin(), labels.end(), 0);
  std::ranges::stable_sort(labels, std::greater(), [&](std::size_t label) { return counts[label]; });
  std::vector<int> own_biases(counts.size());
  for (std::size_t rank = 0; rank < std::min(labels.size(), most_own_biases); ++rank)
    own_biases[labels[rank]] = first_own_bias + static_cast<int>(rank);
  return own_biases;
}

}  // namespace

std::vector<std::size_t> ChoiceSample::true_counts() const {
  std::vector<std::size_t> counts(labels.empty() ? 0 : std::ranges::max(labels) + 1);
  for (std::size_t choice = 0; choice < size(); ++choice) {
    if (const std::int32_t label = labels_of(choice)[truths[choice]]; label != no_label) ++counts[label];
  }
  return counts;
}

void ChoiceSample::add(std::span<const double> scores, std::int32_t truth, LabelsOfChoice labels_of_scores) {
  if (truth < 0 || std::cmp_greater_equal(truth, scores.size()) || !std::isfinite(scores[truth])) return;
  const double best = std::ranges::max(scores);
  for (const double score : scores) gaps.push_back(best - score);
  labels.insert(labels.end(), labels_of_scores.begin(), labels_of_scores.end());
  labels.resize(gaps.size(), no_label);
  start.push_back(gaps.size());
  truths.push_back(truth);
}

void ChoiceSample::add(const ChoiceSample& other) {
  for (const std::size_t end : std::span(other.start).subspan(1)) start.push_back(gaps.size() + end);
  gaps.insert(gaps.end(), other.gaps.begin(), other.gaps.end());
  labels.insert(labels.end(), other.labels.begin(), other.labels.end());
  truths.insert(truths.end(), other.truths.begin(), other.truths.end());
}

double Reliability::error() const {
  double sum = 0;
  for (std::size_t bin = 0; bin < count.size(); ++bin) sum += count[bin] * std::abs(confidence[bin] - accuracy[bin]);
  return sum / std::reduce(count.begin(), count.end());
}

Calibration Calibration::fit(const ChoiceSample& sample) {
  if (sample.size() == 0) return {};
  const double unit = median_lead(sample);
  VectorXd start = VectorXd::Zero(first_own_bias);
  start.head(pieces).setConstant(usual_slope);
  ChoiceLikelihood best = maximise({sample, unit}, start);

  Calibration calibration;
  const Design with_biases{sample, unit, number_own_biases(sample.true_counts())};
  const auto own_count = static_cast<Eigen::Index>(std::min(with_biases.own_biases.size(), most_own_biases));
  start.conservativeResizeLike(VectorXd::Zero(first_own_bias + own_count));
  // With no biases the likeliest label is the predicted one, so they must earn their place, as by Akaike's criterion.
  if (ChoiceLikelihood biased = maximise(with_biases, start);
      biased.value + static_cast<double>(own_count + 1) < best.value) {
    best = std::move(biased);
    for (const int own : with_biases.own_biases)
      calibration.biases.push_back(best.parameters[shared_bias] + (own > 0 ? best.parameters[own] : 0));
  }
  for (const double place : knot_places) calibration.knots.push_back(place * unit);
  for (const double slope : best.parameters.head(pieces)) calibration.slopes.push_back(slope / unit);
  return calibration;
}

void Calibration::apply(std::span<double> scores, LabelsOfChoice labels) const {
  const double best = std::ranges::max(scores);
  for (double& score : scores) score = score < best ? best - score : 0;
  const double lead = lead_of(scores);
  for (std::size_t k = 0; k < scores.size(); ++k) {
    const bool has_bias = k < labels.size() && labels[k] != no_label && std::cmp_less(labels[k], biases.size());
    double exponent = has_bias ? biases[labels[k]] : 0;
    for (std::size_t j = 0; j < slopes.size(); ++j) exponent -= slopes[j] * term(knots, j, scores[k], lead);
    scores[k] = std::exp(exponent);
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
    apply(shares, sample.labels_of(choice));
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
