#pragma once

#include "learners/solver.hpp"
#include "support/interrupts.hpp"
#include "sweep/cluster.hpp"
#include "sweep/scheduler.hpp"

namespace ssvm {

inline bool can_share_examples(const Trial& trial) {
  return trial.options.is_joint_svm() && find_solver(trial.options.solver)->shares_examples;
}

/// This process among those that a launcher started; alone, it is rank 0 of 1. While they share work, a signal to
/// one counts as a signal to all.
class Ranks {
 public:
  Ranks(bool is_sharded, bool has_thread_count)
      : cluster_(Cluster::join(is_sharded)), has_thread_count_(has_thread_count) {}

  bool are_several() const { return cluster_ != nullptr; }
  /// The one that prints, and writes what is shared.
  bool is_leader() const { return !cluster_ || cluster_->rank() == 0; }

  /// Runs `body` with this rank's part of the machine's cores, unless the user gave a count of threads.
  int on_own_cores(const std::function<int()>& body) const;
  /// Whether the leader says so.
  bool leader_says(bool value) const;
  bool any_says(bool value) const;
  /// Refuses ranks whose programs, plugins or data differ.
  void require_same_plan(const Plan& plan) const;

  /// Runs the leader's `trials` that the folder lacks, each on whichever rank falls free.
  void share_trials(const Plan& plan, const Folder& folder, const std::vector<std::size_t>& trials,
                    Observer& observer) const;
  /// Runs one trial. Several ranks, which needs one-slack, each ask the oracle about their share of the examples.
  /// Only the leader gets the result.
  std::optional<TrialResult> share_examples(const Plan& plan, Observer& observer,
                                            const std::filesystem::path& file = {}) const;

 private:
  double grace_seconds() const;
  std::unique_ptr<Cluster> cluster_;
  bool has_thread_count_;
};

}  // namespace ssvm
