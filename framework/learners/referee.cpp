#include "learners/referee.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace ssvm {

bool Referee::offer_primal(Objective objective) {
  if (!std::isfinite(objective.found)) throw std::overflow_error("the objective overflowed");
  latest_ = objective;
  if (std::isnan(at_origin_)) at_origin_ = objective.found;
  // With no bound to compare models by, the latest has met the most constraints.
  if (std::isinf(objective.bound)) return std::isnan(summary_.primal);
  if (objective.bound >= summary_.primal) return false;
  summary_.primal = objective.bound;
  return true;
}

bool Referee::offer_dual(double dual) {
  if (!(dual > summary_.dual)) return false;
  summary_.dual = dual;
  return true;
}

bool Referee::closes(double primal) const {
  const double dual = summary_.dual;
  constexpr double rounding = 1e-14;
  const double gap = primal - dual;
  // With a small C the objective at w = 0 is already near the optimum, so the gap must also be small
  // beside what there is to gain.
  return gap <= options_.tolerance * primal &&
         gap <= std::max(std::min(10 * options_.tolerance, 0.5) * (at_origin_ - dual), rounding * primal);
}

bool Referee::must_stop() const {
  return options_.interrupted() || (options_.max_seconds > 0 && stopwatch_.seconds() > options_.max_seconds);
}

/// True once the gap has not lost a twentieth in the latter half of a long run.
bool Referee::stalled() {
  const double gap = std::fmin(summary_.primal, latest_.found) - summary_.dual;
  if (gap < 0.95 * gap_at_last_gain_) {
    gap_at_last_gain_ = gap;
    passes_at_last_gain_ = summary_.passes;
  }
  return summary_.passes - passes_at_last_gain_ > std::max(500.0, passes_at_last_gain_);
}

void Referee::judge() {
  const double dual = summary_.dual;
  if (dual > summary_.primal * (1 + 1e-7) + 1e-300) {
    fail("the lower bound {:.9g} passed the upper bound {:.9g}, so rounding or a plugin has voided the proof; {}", dual,
         summary_.primal, scaling_advice);
  }
  if (closes(summary_.primal)) return end(status::converged);
  if (closes(latest_.found)) {
    if (std::isinf(latest_.bound))
      return end(status::uncertified, "the oracle is approximate, and found no more violations");
    if (!closes(latest_.bound - (latest_.found - dual) / 2)) {
      return end(status::stopped, "the oracle's upper bounds cannot close the gap");
    }
  }
  if (options_.interrupted()) return end(status::interrupted, "a signal came first");
  if (must_stop()) return end(status::stopped, out_of_time);
  if (summary_.passes >= options_.max_passes) {
    return end(status::stopped, fmt::format("solver.max_passes was reached; raise it, {}", scaling_advice));
  }
  if (stalled()) end(status::stopped, fmt::format("the gap stopped closing; {}", scaling_advice));
}

bool Referee::finished(double passes) {
  summary_.passes = passes;
  summary_.seconds = stopwatch_.seconds();
  if (summary_.status.empty()) judge();
  // Long runs are thinned to about a hundred points per tenfold of passes.
  if (summary_.trace.empty() || passes >= 1.02 * summary_.trace.back().passes || !summary_.status.empty()) {
    summary_.trace.push_back(summary_);
  }
  options_.on_progress(summary_);
  return !summary_.status.empty();
}

void Referee::end(const char* outcome, const std::string& reason) {
  summary_.status = outcome;
  summary_.reason = reason;
}

Summary Referee::summary(std::uint64_t oracle_calls) && {
  summary_.oracle_calls = oracle_calls;
  return std::move(summary_);
}

}  // namespace ssvm
