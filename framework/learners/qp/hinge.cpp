#include "learners/qp/hinge.hpp"

#include <functional>
#include <numeric>
#include <random>
#include <utility>

#include "scoring/block.hpp"
#include "scoring/score_errors.hpp"

namespace ssvm {

bool Hinge::is_at_kink(double score, double intercept) const {
  const double rounding = 1e-12 * (std::abs(score) + std::abs(intercept));
  const auto is_at = [&](double kink) { return std::abs(kink - score - intercept) <= rounding; };
  return (high > 0 && is_at(floor)) || (low < 0 && is_at(ceiling));
}

Hinge only_hinge(ScoredExample& example, double c) {
  const Instance& features = example.problem().features;
  if (example.task().parts != 1 || example.task().example.rows.count != 1 || features.layout().input.columns != 1) {
    features.blame("a free intercept needs one part, one row and one column");
  }
  Hinge hinge;
  Constraint constraint;
  for (std::int32_t state = 0; std::cmp_less(state, example.task().states); ++state) {
    example.constraint({&state, 1}, example.loss({&state, 1}), constraint);
    if (constraint.entries.empty() && constraint.offset <= 0) continue;
    const double slope = constraint.entries.size() == 1 ? constraint.coefficients[0] : 0;
    double& bound = slope > 0 ? hinge.high : hinge.low;
    double& kink = slope > 0 ? hinge.floor : hinge.ceiling;
    if (slope == 0 || bound != 0) features.blame("a free intercept allows one constraint on each side of the score");
    bound = c * slope;
    kink = constraint.offset / slope;
  }
  return hinge;
}

Weights with_intercept(Weights weights, double intercept) {
  weights.intercept = Matrix(1, 1);
  weights.intercept(0, 0) = intercept;
  return weights;
}

void InterceptSearch::add(const Hinge& hinge, double score) {
  if (hinge.high > 0) kinks_.push_back({hinge.floor - score, hinge.high});
  if (hinge.low < 0) kinks_.push_back({hinge.ceiling - score, -hinge.low});
  descent_ += hinge.high;
  has_ceiling_ = has_ceiling_ || hinge.low < 0;
}

/// Moves the kinks whose place passes the test to the front, and returns them. Unlike std::partition it has no branch
/// on the test, which could not be predicted.
template <class Test>
std::span<InterceptSearch::Kink> InterceptSearch::move_to_front(std::span<Kink> kinks, const Test& test) {
  std::size_t count = 0;
  for (Kink& kink : kinks) {
    const bool passes = test(kink.place);
    std::swap(kink, kinks[count]);
    count += static_cast<std::size_t>(passes);
  }
  return kinks.first(count);
}

// Quickselect, by weight.
double InterceptSearch::best() {
  if (kinks_.empty()) return 0;
  const auto change_over = [](std::span<const Kink> kinks) {
    return std::transform_reduce(kinks.begin(), kinks.end(), 0.0, std::plus(), std::mem_fn(&Kink::slope_change));
  };
  // Slopes that differ by less than this count as equal.
  const double rounding = 1e-11 * descent_;
  std::span<Kink> open = kinks_;
  double descent = descent_;  // left of those
  for (std::minstd_rand draw;;) {
    const double pivot = open[draw() % open.size()].place;
    const std::span before = move_to_front(open, [pivot](double place) { return place < pivot; });
    const double descent_before = descent - change_over(before);
    if (!before.empty() && descent_before <= rounding) {
      open = before;
      continue;
    }
    open = open.subspan(before.size());
    const std::span here = move_to_front(open, [pivot](double place) { return !(place > pivot); });
    descent = descent_before - change_over(here);
    open = open.subspan(here.size());
    if (!open.empty() && descent > rounding) continue;
    const std::span after(open.data(), kinks_.data() + kinks_.size());
    return middle_of_best(pivot, descent >= -rounding ? after : std::span<Kink>());
  }
}

/// Given the first best kink, and those after it if the cost is flat there.
double InterceptSearch::middle_of_best(double first, std::span<const Kink> after) const {
  // With hinges of one side alone, as in a fold that shows one class, the cost is 0 from the outermost kink on. Going
  // past it keeps every example clear of its margin, so that rounding cannot cost anything.
  if (descent_ == 0) return first - 1;
  if (!has_ceiling_) return first + 1;
  return after.empty() ? first : std::midpoint(first, std::ranges::min(after, {}, &Kink::place).place);
}

HingeObjectives::HingeObjectives(std::span<const Variable> variables, std::span<const double> f,
                                 double half_squared_norm)
    : primal(half_squared_norm), dual(-half_squared_norm), squared_norm(2 * half_squared_norm) {
  InterceptSearch search(f.size());
  for (std::size_t i = 0; i < f.size(); ++i) search.add(variables[i], f[i]);
  intercept = search.best();
  double gains = 0;      // which cancel where the targets lie far from 0
  double imbalance = 0;  // Σ β, which only rounding moves from 0
  for (std::size_t i = 0; i < f.size(); ++i) {
    const Variable& variable = variables[i];
    primal += variable.cost(f[i] + intercept);
    dual += variable.gain(variable.beta);
    norm_bound += std::abs(variable.beta) * variable.length;
    gains += std::abs(variable.gain(variable.beta));
    imbalance += variable.beta;
  }
  cancelled = epsilon * error_growth(f.size()) * gains + std::abs(imbalance * intercept);
}

}  // namespace ssvm
