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
  if (stage_ != Stage::waiting || space_.keeps_scores() || job_.options.penalty == Penalty::squared) return false;
  if (job_.problem.oracle.oracle().guarantee != SSVM_EXACT) return false;  // κ follows the objective
  const std::size_t count = cuts_.count();
  const auto constraints = static_cast<double>(count + job_.examples.size());
  const auto weights = static_cast<double>(space_.size());
  const Examples& examples = job_.problem.examples;
  double items = 0;  // of which a search may meet many more than of the rows' entries
  for (const std::size_t e : job_.examples) items += static_cast<double>(examples[e].shape.states);
  const double cost_of_call =
      cost_of_visit(examples.inputs().input.rows, examples.size()) + items / static_cast<double>(job_.examples.size());
  const double spent = referee_.oracle_calls() * cost_of_call;
  return count > 0 && constraints * weights <= most_entries && spent > constraints * std::pow(weights + overhead, 2);
}

void DenseRounds::begin(double kappa) {
  stage_ = Stage::running;
  kappa_ = kappa;
}

double DenseRounds::run(double gap, Vector& best) {
  const Cancellation& cancellation = job_.problem.cancellation;
  const double share = std::clamp(gap, 0.0, 1.0);
  const DenseProblem problem = cuts_.written_out();
  DenseSolution plain;
  DenseSolution near;
  parallel_both([&] { plain = solve_by_interior_point(problem, bound_accuracy * share, cancellation); },
                [&] { near = solve_near(problem, best, kappa_, point_accuracy * share, cancellation); });
  cuts_.adopt(plain.alpha);
  Vector v = space_.zero();
  const double dual = cuts_.sum_up(v);
  if (plain.is_accurate) {
    // A constraint stays while either solution has use for it.
    for (std::size_t j = 0; j < plain.alpha.size(); ++j) plain.alpha[j] = std::midpoint(plain.alpha[j], near.alpha[j]);
    cuts_.adopt(plain.alpha);
  } else {
    stage_ = Stage::over;
  }

  const Objective objective = cuts_.evaluate(near.w, Cuts::Purpose::cut);
  // Rounds that gain nothing must keep their constraints, or they could repeat themselves for ever.
  const bool has_gained = dual > referee_.bounds().dual || objective.bound < referee_.bounds().primal;
  cuts_.end_round(near.w, plain.is_accurate && has_gained ? idle_weight * share : 0);
  // A rough solution may be worse than the best even by the known constraints. That is no fault of κ.
  const double expected = std::max(referee_.bounds().primal, problem.objective_at(near.w));
  const bool has_overshot = objective.found > (1 + overshoot * share) * expected;
  kappa_ *= has_overshot ? kappa_factor : 1 / kappa_factor;
  referee_.offer_dual(dual);
  if (referee_.offer_primal(objective)) best = std::move(near.w);
  return 1 - referee_.bounds().dual / std::fmin(objective.found, referee_.bounds().primal);
}

}  // namespace ssvm
