#include "learners/qp/hinge.hpp"

#include <functional>
#include <numeric>
#include <random>
#include <utility>

#include "scoring/block.hpp"
#include "scoring/score_errors.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

/// Ψ puts the row in the column of each part that is on, so a part's loss is its cost less its margin.
void fill_hinges_of_parts(ScoredExample& example, double c, std::span<Hinge> hinges) {
  const Case task = example.task();
  if (task.parts != hinges.size() || task.states != 2 || task.example.rows.count != 1)
    example.problem().features.blame("SSVM_OWN_COLUMNS needs one row, and a part of two states for each column");
  const Table losses(example.loss_table(SSVM_PER_PART));
  for (std::size_t part = 0; part < task.parts; ++part) {
    const bool is_on = task.truth[part] == 1;
    const double weight = example.problem().weight_of(example.index(), part);
    const double margin = weight > 0 ? losses(part, is_on ? 0 : 1) / weight : 0;
    hinges[part] = is_on ? Hinge{.high = c * weight, .floor = margin} : Hinge{.low = -c * weight, .ceiling = -margin};
  }
}

}  // namespace

Hinge Hinge::squared(double c) const {
  if (high > 0 && low < 0 && high != -low) fail("the squared penalty needs the same slope on both sides of a score");
  const double slope = std::max(high, -low) / c;
  if (slope == 0) return *this;
  return {low < 0 ? -HUGE_VAL : 0, high > 0 ? HUGE_VAL : 0, floor, ceiling, 1 / (2 * c * slope * slope)};
}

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

void fill_hinges(ScoredExample& example, const Surrogate& surrogate, double c, std::span<Hinge> hinges) {
  if (example.problem().features.has(SSVM_FREE_INTERCEPT)) {
    hinges.front() = surrogate.hinge_of(example, c);
  } else {
    fill_hinges_of_parts(example, c, hinges);
  }
}

Weights with_intercept(Weights weights, double intercept) {
  weights.intercept = Matrix(1, 1);
  weights.intercept(0, 0) = intercept;
  return weights;
}

void InterceptSearch::add(const Hinge& hinge, double score) {
  if (hinge.ridge > 0) {
    if (hinge.high > 0) squared_floors_.push_back({hinge.floor - score, 1 / hinge.ridge});
    if (hinge.low < 0) squared_ceilings_.push_back({hinge.ceiling - score, 1 / hinge.ridge});
    return;
  }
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

// Newton's method on the slope, which is piecewise linear, within a bracket.
double InterceptSearch::best_of_squares() const {
  constexpr int most_steps = 100;
  const auto highest = [](const std::vector<Kink>& kinks) { return std::ranges::max(kinks, {}, &Kink::place).place; };
  const auto lowest = [](const std::vector<Kink>& kinks) { return std::ranges::min(kinks, {}, &Kink::place).place; };
  if (squared_ceilings_.empty()) return highest(squared_floors_) + 1;
  if (squared_floors_.empty()) return lowest(squared_ceilings_) - 1;
  double low = lowest(squared_ceilings_);
  double high = highest(squared_floors_);
  double intercept = std::midpoint(low, high);
  for (int step = 0; step < most_steps && low < high; ++step) {
    double slope = 0;
    double curvature = 0;
    const auto add_square = [&](const Kink& kink, bool is_violated) {
      slope += is_violated ? kink.slope_change * (intercept - kink.place) : 0;
      curvature += is_violated ? kink.slope_change : 0;
    };
    for (const Kink& kink : squared_floors_) add_square(kink, intercept < kink.place);
    for (const Kink& kink : squared_ceilings_) add_square(kink, intercept > kink.place);
    if (std::abs(slope) <= 4 * epsilon * curvature * std::abs(intercept)) break;
    (slope < 0 ? low : high) = intercept;
    const double next = intercept - slope / curvature;
    if (std::abs(next - intercept) <= 1e-13 * (high - low)) break;
    intercept = next > low && next < high ? next : std::midpoint(low, high);
  }
  return intercept;
}

// Quickselect, by weight.
double InterceptSearch::best() {
  if (!squared_floors_.empty() || !squared_ceilings_.empty()) return best_of_squares();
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
    block_norms += std::pow(variable.beta * variable.length, 2);
    gains += std::abs(variable.gain(variable.beta));
    imbalance += variable.beta;
  }
  cancelled = epsilon * error_growth(f.size()) * gains + std::abs(imbalance * intercept);
}

}  // namespace ssvm
