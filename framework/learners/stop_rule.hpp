#pragma once

#include <atomic>

#include "learners/control.hpp"
#include "learners/options.hpp"
#include "support/stopwatch.hpp"

namespace ssvm {

/// Says when a fit must abandon the work in hand, because its caller has asked it to or its time is up.
///
/// A checkpoint can be written only between two steps. So after a signal, a step has Control::grace_seconds in which to
/// finish. The work that concludes the fit then gets as long again.
class StopRule {
 public:
  StopRule(const LearnerOptions& options, const Control& control);

  /// For the loops inside the work, on any thread.
  Cancellation cancellation();
  /// Says yes once long searches must settle for the bounds that they have.
  Cancellation hurry();

  /// Whether the caller has asked the fit to stop.
  bool is_signalled();
  /// Whether the steps have used the time that they may have.
  bool is_out_of_time() const { return steps_end_ < HUGE_VAL && clock_.seconds() > steps_end_; }

  /// Why work has been abandoned.
  Cause cause() { return is_signalled() || !is_out_of_time() ? Cause::signal : Cause::time_limit; }
  /// It counts the time that earlier processes spent on this fit too.
  const Stopwatch& clock() const { return clock_; }
  void off_the_clock(const std::function<void()>& work) { clock_.leave_out(work); }
  void serialize(Archive& archive) { archive(clock_); }

  /// From now on, work is abandoned at the time limit.
  void begin_steps();
  /// After a checkpoint has been read, whose time was not that of a step.
  void resume() { step_began_ = clock_.seconds(); }
  /// Notes how long the step has taken.
  void end_step() { last_step_seconds_ = clock_.seconds() - step_began_; }
  /// The work that follows is not abandoned at the time limit, but only hurried.
  void begin_conclusion();

 private:
  const Control& control_;
  Stopwatch clock_;  // the times below are on this clock
  const double deadline_;
  double steps_end_ = HUGE_VAL;
  double step_began_ = 0;
  double last_step_seconds_ = 0;
  double grace_seconds_ = 0;
  double grace_began_ = 0;  // or the signal came, if that was later
  std::atomic<double> signalled_at_ = HUGE_VAL;
};

}  // namespace ssvm
