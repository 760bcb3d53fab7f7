#pragma once

#include "learners/certify.hpp"
#include "support/stopwatch.hpp"

namespace ssvm {

/// A solver's estimate of the objective at one w, after a full pass of the oracle. Its scores may have drifted.
struct Estimate {
  double found = 0;   // by the outputs that the oracle returned
  double bound = 0;   // by the oracle's bounds; infinite if it gives none
  double leeway = 0;  // so much of the bound may be owed to searches that were told to end early
};

/// What the referee knows of one convex problem, beside its bounds.
struct ProblemState {
  Estimate latest{NAN, NAN};
  double lowest_certified = HUGE_VAL;
  double recomputed_dual = 0;
  bool has_replaced_primal = false;
  double dual_rounding = 0;
  double primal_rounding = 0;  // as the latest certificate has it
  double sum_of_block_norms = 0;
  double gap_at_last_gain = HUGE_VAL;
  double passes_at_last_gain = 0;
};

struct RefereeState : ProblemState {
  Summary summary{{.dual = 0}};
  double at_origin = NAN;
  double loose_tolerance = 0;  // for a problem that is only one of several
};

/// Keeps the best bounds, and alone decides when training ends and with what status. A verdict on a solver's estimates
/// stands only once a certificate has confirmed it.
class Referee {
 public:
  Referee(const LearnerOptions& options, const Control& control, const Stopwatch& clock, RefereeState& state);

  void serialize(Archive& archive);
  const Bounds& bounds() const { return summary_; }
  double tolerance() const { return std::max(options_.tolerance, state_.loose_tolerance); }
  double passes() const { return summary_.passes; }
  double oracle_calls() const { return summary_.oracle_calls; }
  void count_pass() { ++summary_.passes; }
  void count_oracle_calls(std::uint64_t calls) { summary_.oracle_calls += static_cast<double>(calls); }

  /// How far rounding may have moved the duals that are offered from now on. Each is lowered by that much.
  void expect_rounding(double of_dual) { state_.dual_rounding = of_dual; }
  /// ½ Σᵢ ‖Σ α a‖²: what ½‖w‖² would be if the examples' terms were orthogonal.
  void note_block_norms(double sum_of_block_norms) { state_.sum_of_block_norms = sum_of_block_norms; }
  /// The first offer must be for w = 0. Returns whether the solver should keep this w as its model.
  bool offer_primal(Estimate objective);
  /// A dual that was computed from the dual variables alone.
  void offer_dual(double dual);
  /// A dual that was kept up step by step, and stands only until it is recomputed. Returns whether it is the best yet.
  bool offer_running_dual(double dual);
  /// The dual of another convex problem, which has the same objective at the best model.
  void replace_dual(double dual);
  bool has_running_dual() const { return summary_.dual > state_.recomputed_dual; }
  void drop_running_dual() { summary_.dual = state_.recomputed_dual; }
  /// Whether training would end on these bounds.
  bool is_closed() const { return closes(lowest_found()); }
  /// The largest gap on which it would.
  double closing_gap() const { return closing_gap(lowest_found()); }
  /// The bounds after half of the passes so far.
  Bounds halfway() const;
  /// How many more passes closing takes, if the gap goes on shrinking as it has in the latter half of them.
  double passes_to_come() const;
  /// That of the best model, as far as the oracle can tell.
  double objective() const { return std::isnan(summary_.primal) ? state_.latest.found : summary_.primal; }
  double objective_at_origin() const { return state_.at_origin; }
  bool is_origin_unbeaten() const { return summary_.primal >= state_.at_origin; }
  /// It takes the place of the best estimate so far, for better or worse.
  void replace_primal(Estimate objective);

  /// Once training has ended, puts the model's proven objective in the place of the estimates. Returns false if that
  /// overturns `converged`, and training must go on. With no certificate, the model has no primal.
  bool confirm(const std::optional<Certificate>& certificate);

  /// Lets training go on after it has ended, to this tolerance or the user's, whichever is looser.
  void reopen(double loose_tolerance);
  /// The constraints have changed, but not the objective at w = 0.
  void forget_bounds();

  /// The processor time since the last bounds is not the fit's.
  void skip_cpu_time();
  /// Records the bounds, and says whether training ends.
  bool finished();
  /// Ends training for a cause that the bounds do not show.
  void stop(Cause cause) { summary_.end(cause); }

 private:
  void read_clocks();
  double lowest_found() const { return std::fmin(summary_.primal, state_.latest.found); }
  double closing_gap(double primal) const;
  double gap_of_rounding() const;
  bool closes(double primal) const;
  bool are_bounds_hopeless() const;
  bool stalled();
  void forgive_stall();
  Cause judge();

  const LearnerOptions& options_;
  const Control& control_;
  const Stopwatch& clock_;
  RefereeState& state_;
  Summary& summary_;
  double cpu_counted_;  // as cpu_seconds() has it
};

/// Throws std::overflow_error unless a sum of kernel values or features is finite.
void require_finite(double value);

}  // namespace ssvm
