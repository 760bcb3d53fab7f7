#include "learners/n_slack/dense_rounds.hpp"

#include <algorithm>
#include <numeric>

namespace ssvm {
namespace {

/// A round takes about as long as visiting a row's entry, for each constraint and each (weights + overhead)².
constexpr double overhead = 25;
constexpr double most_entries = 1 << 23;
/// The two problems are solved to these shares of the gap.
constexpr double bound_accuracy = 0.3;
constexpr double point_accuracy = 0.09;
/// A constraint is idle with less than this share of the gap, times its set's heaviest α. A few examples need many
/// each.
constexpr double idle_weight = 0.03;
/// κ grows by this factor if a point is worse than expected by more than this share of the gap, and else shrinks by it.
constexpr double kappa_factor = 3;
constexpr double overshoot = 0.01;

}  // namespace

bool DenseRounds::are_worth_beginning() const {
  const Job& job = state_.job;
  if (stage_ != Stage::waiting || job.options.penalty == Penalty::squared) return false;
  if (job.problem.oracle.oracle().guarantee == SSVM_APPROXIMATE) return false;  // κ follows the objective
  const std::size_t count = state_.cuts.count();
  const auto constraints = static_cast<double>(count + job.examples.size());
  const auto weights = static_cast<double>(state_.space.size());
  const Examples& examples = job.problem.examples;
  double items = 0;  // of which a search may meet many more than of the rows' entries
  for (const std::size_t e : job.examples) items += static_cast<double>(examples[e].shape.states);
  const double cost_of_call =
      cost_of_visit(examples.inputs().input.rows, examples.size()) + items / static_cast<double>(job.examples.size());
  const double spent = state_.referee.oracle_calls() * cost_of_call;
  return count > 0 && constraints * weights <= most_entries && spent > constraints * std::pow(weights + overhead, 2);
}

void DenseRounds::begin() {
  stage_ = Stage::running;
  kappa_ = of_passes_.kappa();
}

void DenseRounds::ascend_dual() {
  const Cancellation& cancellation = state_.job.problem.cancellation;
  Cuts& cuts = state_.cuts;
  round_.gap = std::clamp(state_.gap, 0.0, 1.0);
  const DenseProblem problem = cuts.written_out();
  DenseSolution plain;
  DenseSolution near;
  parallel_both([&] { plain = solve_by_interior_point(problem, bound_accuracy * round_.gap, cancellation); },
                [&] { near = solve_near(problem, state_.best, kappa_, point_accuracy * round_.gap, cancellation); });
  cuts.adopt(plain.alpha);
  Vector v = state_.space.zero();
  round_.dual = cuts.sum_up(v);
  round_.is_accurate = plain.is_accurate;
  if (plain.is_accurate) {
    // A constraint stays while either solution has use for it.
    for (std::size_t j = 0; j < plain.alpha.size(); ++j) plain.alpha[j] = std::midpoint(plain.alpha[j], near.alpha[j]);
    cuts.adopt(plain.alpha);
  }
  // A rough solution may be worse than the best w even by the known constraints. That is no fault of κ.
  round_.expected = std::max(state_.referee.bounds().primal, problem.objective_at(near.w));
  round_.point = std::move(near.w);
}

void DenseRounds::offer_primal() {
  const Bounds& bounds = state_.referee.bounds();
  const Estimate objective = state_.cuts.evaluate(round_.point, Cuts::Purpose::cut);
  round_.found = objective.found;
  // Rounds that gain nothing must keep their constraints, or they could repeat themselves for ever.
  const bool has_gained = round_.dual > bounds.dual || objective.bound < bounds.primal;
  state_.cuts.end_round(round_.point, round_.is_accurate && has_gained ? idle_weight * round_.gap : 0);
  if (state_.referee.offer_primal(objective)) state_.best = std::move(round_.point);
}

void DenseRounds::offer_dual() {
  state_.referee.offer_dual(round_.dual);
  const Bounds& bounds = state_.referee.bounds();
  state_.set_gap(1 - bounds.dual / std::fmin(round_.found, bounds.primal));
}

void DenseRounds::update_proximal_term() {
  const bool has_overshot = round_.found > (1 + overshoot * round_.gap) * round_.expected;
  kappa_ *= has_overshot ? kappa_factor : 1 / kappa_factor;
  if (round_.is_accurate) return;
  stage_ = Stage::over;
  Vector v = state_.space.zero();
  state_.cuts.sum_up(v);
  of_passes_.hold_at(state_.best, v);
}

}  // namespace ssvm
