#include "learners/stop_rule.hpp"

#include <algorithm>

namespace ssvm {
namespace {

/// The conclusion takes about as long as a step, so that much time is kept for it, up to this share of the limit.
constexpr double most_reserved = 0.25;

}  // namespace

StopRule::StopRule(const LearnerOptions& options, const Control& control)
    : control_(control),
      clock_(control.clock.value_or(Stopwatch())),
      deadline_(options.max_seconds > 0 ? options.max_seconds : HUGE_VAL) {}

bool StopRule::is_signalled() {
  if (signalled_at_ < HUGE_VAL) return true;
  if (!control_.cancellation.is_requested()) return false;
  signalled_at_ = clock_.seconds();
  return true;
}

Cancellation StopRule::cancellation() {
  return Cancellation([this] {
    if (is_out_of_time()) return true;
    return is_signalled() && clock_.seconds() >= std::max<double>(signalled_at_, grace_began_) + grace_seconds_;
  });
}

Cancellation StopRule::hurry() {
  return Cancellation([this] {
    const double after_signal = std::max<double>(signalled_at_, grace_began_) + grace_seconds_ / 2;
    const double moment = std::min(deadline_, after_signal);
    return moment < HUGE_VAL && clock_.seconds() > moment;
  });
}

void StopRule::begin_steps() {
  step_began_ = clock_.seconds();
  steps_end_ = deadline_ - std::min(last_step_seconds_, most_reserved * deadline_);
  // It is no use waiting for a step that cannot finish in time, or whose state nobody keeps.
  const bool is_worth_waiting = control_.checkpoints != nullptr && last_step_seconds_ < 2 * control_.grace_seconds;
  grace_seconds_ = is_worth_waiting ? control_.grace_seconds : 0;
}

void StopRule::begin_conclusion() {
  steps_end_ = HUGE_VAL;
  grace_began_ = clock_.seconds();
  grace_seconds_ = control_.grace_seconds;
}

}  // namespace ssvm
