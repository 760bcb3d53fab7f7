#pragma once

#include <optional>

#include "sweep/plan.hpp"

namespace ssvm {

/// Hears of a sweep's progress, from any thread. Trials are named by their place in the plan.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void on_progress(std::size_t /*trial*/, std::size_t /*fit*/, const Bounds& /*bounds*/) {}
  virtual void on_fit_end(std::size_t /*trial*/, std::size_t /*fit*/) {}
  virtual void on_stored(std::size_t /*trial*/, const TrialRecord& /*record*/) {}
  virtual bool interrupted() const { return false; }
};

/// Gives the next trial to run, until there is none. Called by one thread at a time.
using TrialSource = std::function<std::optional<std::size_t>()>;

/// The plan's distinct trials, those likely to take longest first, so that the cores finish together.
std::vector<std::size_t> running_order(const Plan& plan);
TrialSource source_of(std::vector<std::size_t> trials);

/// Runs the source's trials that the folder lacks, their fits side by side on all cores, and stores each
/// as it ends. Returns those that it left because another process had them.
std::vector<std::size_t> run_trials(const Plan& plan, const Folder& folder, const TrialSource& source,
                                    Observer& observer, double grace_seconds = 0);

}  // namespace ssvm
