// The weight of a heavy column has a tiny penalty, so the dual's lag (scoring/heavy_columns.hpp) keeps it far below the
// optimum, long after a solver has found the model. But the heavy weights are few, and a small change of the many dual
// variables removes that lag. Newton's method finds the change, with all the other weights held still.
#pragma once

#include "learners/newton/written.hpp"
#include "learners/referee.hpp"

namespace ssvm {

/// Says when a repair is worth its time: if it may end training, and now and then for the sake of the reported gap.
class RepairSchedule {
 public:
  /// The passes must have done as much work since the last one as a repair takes: some Newton steps.
  bool is_due(const Referee& referee, const LaggingDual& dual, double work_of_pass, double work_of_step);

 private:
  double passes_at_last_ = 0;
};

/// Finishes constraints on the heavy weights, whose offsets are their violations at w. Returns shares near theirs,
/// which leave a lag well within the wanted gap if it can find any.
Vector repaired_shares(WrittenConstraints& constraints, const Vector& w, bool is_squared, double wanted_gap,
                       const Cancellation& cancellation);

}  // namespace ssvm
