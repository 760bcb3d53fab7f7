#include "learners/newton/repair.hpp"

#include "learners/newton/lagrangian.hpp"

namespace ssvm {

bool RepairSchedule::is_due(const Referee& referee, const LaggingDual& dual, double work_of_pass, double work_of_step) {
  constexpr double steps = 5;
  constexpr double first_report = 32;  // in passes
  constexpr double growth_between_reports = 2;
  constexpr double growth_between_tries = 1.1;
  constexpr double room_for_repair = 0.8;
  const double gap = referee.objective() - dual.hoped;
  if (!(dual.lag > 0) || referee.is_closed()) return false;
  const bool may_close = gap <= room_for_repair * referee.closing_gap();
  if (!may_close && dual.lag < gap) return false;
  const double next = may_close ? growth_between_tries * passes_at_last_
                                : std::max(growth_between_reports * passes_at_last_, first_report);
  if (referee.passes() < std::max(next, passes_at_last_ + steps * work_of_step / work_of_pass)) return false;
  passes_at_last_ = referee.passes();
  return true;
}

// One subproblem of the augmented Lagrangian, whose ‖p − α‖²/2σ stands for what the other weights would charge.
Vector repaired_shares(WrittenConstraints& constraints, const Vector& w, bool is_squared, double wanted_gap,
                       const Cancellation& cancellation) {
  constexpr double softness = 0.3;
  constexpr std::size_t most_steps = 30;
  constexpr double share_of_gap = 0.03;
  constexpr double penalty_of_free_intercept = 1e-12;
  Vector shares = constraints.finish();
  std::ranges::replace(constraints.penalties, 0.0, penalty_of_free_intercept);
  Vector variables = constraints.variables_of(w);
  Vector margins;
  constraints.multiply(variables, margins);
  axpby(1, margins, 1, constraints.offsets);
  double curvature = 0;
  for (std::size_t g = 0; g < constraints.costs.size(); ++g)
    curvature += constraints.costs[g] * constraints.lengths[g] * constraints.lengths[g];
  if (!(curvature > 0)) return shares;

  AugmentedLagrangian lagrangian(constraints, is_squared, cancellation);
  const double sigma = softness * static_cast<double>(constraints.costs.size()) / curvature;
  lagrangian.resume(std::move(variables), std::move(shares), sigma);
  for (std::size_t step = 0; step < most_steps; ++step) {
    if (conjugate_of(constraints, lagrangian.gradient()) <= share_of_gap * wanted_gap) break;
    lagrangian.step(HUGE_VAL);
  }
  return lagrangian.p();
}

}  // namespace ssvm
