#include "learners/qp/hinge.hpp"

#include <numeric>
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

double InterceptSearch::best() {
  if (kinks_.empty()) return 0;
  // Slopes that differ by less than this count as equal.
  const double rounding = 1e-11 * descent_;
  double descent = descent_;  // left of the kinks still in question
  auto first = kinks_.begin();
  for (auto last = kinks_.end(); last - first > 1;) {
    const auto middle = first + (last - first) / 2;
    std::ranges::nth_element(first, middle, last, {}, &Kink::place);
    const double passed =
        std::accumulate(first, middle, 0.0, [](double sum, Kink kink) { return sum + kink.slope_change; });
    if (passed >= descent - rounding) {
      last = middle;
    } else {
      descent -= passed;
      first = middle;
    }
  }
  // With hinges of one side alone, as in a fold that shows one class, the cost is 0 from the outermost kink on. Going
  // past it keeps every example clear of its margin, so that rounding cannot cost anything.
  if (descent_ == 0) return first->place - 1;
  if (!has_ceiling_) return first->place + 1;
  const bool is_flat = first->slope_change <= descent + rounding && first + 1 != kinks_.end();
  if (!is_flat) return first->place;
  return std::midpoint(first->place, std::ranges::min_element(first + 1, kinks_.end(), {}, &Kink::place)->place);
}

HingeObjectives::HingeObjectives(std::span<const Variable> variables, std::span<const double> f,
                                 double half_squared_norm)
    : primal(half_squared_norm), dual(-half_squared_norm), squared_norm(2 * half_squared_norm) {
  InterceptSearch search;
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
