#include "learners/referee.hpp"

#include <algorithm>
#include <utility>

#include "support/error.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

/// The relative rounding of a long sum of positive numbers.
constexpr double last_digits = 1e-14;
/// Bounds that cross by less than this share, and less than the tolerance, have drifted and are not void.
constexpr double most_drift = 1e-7;
constexpr double loosest_for_weights = 1e-3;
/// Training has stalled once the gap has not fallen to this share in the latter half of the run, nor in so many passes.
constexpr double progress = 0.95;
constexpr double patience = 500;
/// A trace keeps a point once the passes have grown by this factor: about a hundred for each tenfold.
constexpr double trace_step = 1.02;

}  // namespace

void require_finite(double value) {
  if (!std::isfinite(value)) throw std::overflow_error("the kernel or the features overflowed");
}

Referee::Referee(const LearnerOptions& options, const Control& control, const Stopwatch& clock, RefereeState& state)
    : options_(options),
      control_(control),
      clock_(clock),
      state_(state),
      summary_(state.summary),
      cpu_counted_(cpu_seconds()) {
  if (options.has_objective()) return;
  summary_.dual = NAN;
  state_.recomputed_dual = NAN;
}

void Referee::serialize(Archive& archive) {
  archive(static_cast<ProblemState&>(state_), state_.at_origin, state_.loose_tolerance);
  archive(summary_);
}

void Referee::read_clocks() {
  const double now = cpu_seconds();
  summary_.cpu_seconds += now - std::exchange(cpu_counted_, now);
  summary_.seconds = clock_.seconds();
}

void Referee::skip_cpu_time() { cpu_counted_ = cpu_seconds(); }

void Referee::reopen(double loose_tolerance) {
  state_.loose_tolerance = loose_tolerance;
  summary_.end(Cause::none);
}

void Referee::forget_bounds() {
  static_cast<ProblemState&>(state_) = {.dual_rounding = state_.dual_rounding};
  summary_.primal = NAN;
  summary_.dual = 0;
}

bool Referee::offer_primal(Estimate objective) {
  if (!std::isfinite(objective.found)) throw std::overflow_error("the objective overflowed");
  const double rounding = state_.dual_rounding + state_.primal_rounding;
  objective.found += rounding;
  objective.bound += rounding;
  state_.latest = objective;
  if (std::isnan(state_.at_origin)) {
    state_.at_origin = objective.found;
    read_clocks();
    summary_.trace.emplace_back(summary_).primal = objective.found;
  }
  // With no bound to compare models by, the latest has met the most constraints.
  if (!std::isfinite(objective.bound)) return std::isnan(summary_.primal);
  if (objective.bound >= summary_.primal) return false;
  summary_.primal = objective.bound;
  return true;
}

void Referee::offer_dual(double dual) {
  state_.recomputed_dual = std::fmax(state_.recomputed_dual, dual - state_.dual_rounding);
  offer_running_dual(dual);
}

void Referee::replace_dual(double dual) {
  state_.recomputed_dual = 0;
  summary_.dual = 0;
  offer_dual(dual);
}

bool Referee::offer_running_dual(double dual) {
  dual -= state_.dual_rounding;
  if (!(dual > summary_.dual)) return false;
  summary_.dual = dual;
  return true;
}

/// The gap may widen when an estimate is replaced, and closing it again is progress.
void Referee::forgive_stall() {
  if (!std::exchange(state_.has_replaced_primal, true)) state_.gap_at_last_gain = HUGE_VAL;
}

void Referee::replace_primal(Estimate objective) {
  forgive_stall();
  summary_.primal = NAN;
  offer_primal(objective);
}

bool Referee::confirm(const std::optional<Certificate>& certificate) {
  summary_.primal = NAN;
  if (certificate) {
    if (!std::isfinite(certificate->found)) throw std::overflow_error("the objective overflowed");
    if (std::isfinite(certificate->bound)) summary_.primal = certificate->bound;
    count_oracle_calls(certificate->oracle_calls);
    // A solver that was cut off in its first pass has only w = 0.
    if (summary_.passes == 0) count_pass();
    state_.latest.found += certificate->allowance - state_.primal_rounding;
    state_.latest.bound += certificate->allowance - state_.primal_rounding;
    state_.primal_rounding = certificate->allowance;
    state_.lowest_certified = std::min(state_.lowest_certified, certificate->bound);
  }
  if (summary_.dual > state_.lowest_certified * (1 + std::min(most_drift, options_.tolerance))) {
    fail("the lower bound {:.9g} passed the upper bound {:.9g}, so rounding or a plugin has voided the proof; {}",
         summary_.dual, state_.lowest_certified, scaling_advice);
  }

  if (summary_.cause == Cause::gap_closed) summary_.end(Cause::none);
  if (summary_.cause != Cause::signal && closes(summary_.primal)) summary_.end(Cause::gap_closed);
  if (summary_.cause == Cause::none) forgive_stall();
  read_clocks();
  // The certificate's bounds replace the estimates of the same pass, but the trace keeps its start at w = 0.
  if (summary_.trace.size() > 1 && summary_.trace.back().passes == passes()) summary_.trace.pop_back();
  summary_.trace.push_back(summary_);
  control_.on_progress(summary_);
  return summary_.cause != Cause::none;
}

/// Near the optimum the dual's rounding is in both bounds and may lie between them, so no gap falls under three times
/// that and the primal's own.
double Referee::gap_of_rounding() const { return 4 * state_.dual_rounding + 1.25 * state_.primal_rounding; }

double Referee::closing_gap(double primal) const {
  // With a small C the objective at w = 0 is already near the optimum, so the gap must also be small
  // beside what there is to gain.
  const double beside_gain = std::min(10 * tolerance(), 0.5) * (state_.at_origin - summary_.dual);
  // Where the examples' terms cancel, there may be nothing to gain. But ½‖w − w*‖² ≤ gap, so a small enough gap fixes w
  // to within the tolerance of those terms' size, which shrinks with C as w does.
  const double negligible =
      tolerance() * std::min(tolerance(), loosest_for_weights) * std::min(state_.sum_of_block_norms, primal);
  return std::min(tolerance() * primal, std::max({negligible, beside_gain, gap_of_rounding() + last_digits * primal}));
}

bool Referee::closes(double primal) const {
  return std::isfinite(primal) && primal - summary_.dual <= closing_gap(primal);
}

Bounds Referee::halfway() const {
  const auto is_early = [&](const Bounds& bounds) { return 2 * bounds.passes < passes(); };
  const auto found = std::ranges::partition_point(summary_.trace, is_early);
  return found != summary_.trace.end() ? *found : bounds();
}

double Referee::passes_to_come() const {
  const Bounds earlier = halfway();
  if (earlier.passes == passes()) return 0;
  const double gap = lowest_found() - summary_.dual;
  const double rate = std::log((earlier.primal - earlier.dual) / gap) / (passes() - earlier.passes);
  return rate > 0 ? std::log(gap / closing_gap()) / rate : HUGE_VAL;
}

bool Referee::stalled() {
  const double gap = lowest_found() - summary_.dual;
  if (gap < progress * state_.gap_at_last_gain) {
    state_.gap_at_last_gain = gap;
    state_.passes_at_last_gain = summary_.passes;
  }
  return summary_.passes - state_.passes_at_last_gain > std::max(patience, state_.passes_at_last_gain);
}

/// Whether the problem is roughly solved, and most of the gap that is left lies in the oracle's bounds.
bool Referee::are_bounds_hopeless() const {
  constexpr double roughly = 0.05;
  constexpr double most = 5;
  const double own_gap = state_.latest.found - summary_.dual;
  return own_gap < roughly * state_.latest.found && summary_.primal - state_.latest.found > most * own_gap;
}

Cause Referee::judge() {
  const double dual = summary_.dual;
  const Estimate& latest = state_.latest;
  if (closes(summary_.primal)) return Cause::gap_closed;
  if (closes(latest.found)) {
    if (!std::isfinite(latest.bound)) return Cause::no_violations;
    if (!closes(latest.bound - latest.leeway - (latest.found - dual) / 2)) return Cause::loose_bounds;
  }
  if (options_.relaxation == Relaxation::automatic && are_bounds_hopeless()) return Cause::loose_bounds;
  // An estimate that closes may only lack a search that was allowed to end early.
  if (!closes(latest.found) && lowest_found() - dual <= gap_of_rounding()) return Cause::rounding;
  if (options_.max_seconds > 0 && clock_.seconds() > options_.max_seconds) return Cause::time_limit;
  if (!options_.has_objective()) return Cause::none;
  if (passes() >= static_cast<double>(options_.max_passes)) return Cause::pass_limit;
  return stalled() ? Cause::stall : Cause::none;
}

bool Referee::finished() {
  read_clocks();
  if (summary_.cause == Cause::none) summary_.end(judge(), state_.dual_rounding + state_.primal_rounding);
  if (summary_.trace.empty() || passes() >= trace_step * summary_.trace.back().passes ||
      summary_.cause != Cause::none) {
    summary_.trace.push_back(summary_);
  }
  control_.on_progress(summary_);
  return summary_.cause != Cause::none;
}

}  // namespace ssvm
