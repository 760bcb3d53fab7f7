#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "learners/control.hpp"

namespace ssvm {

/// Divides one checkpoint among the fits of a combinator, which may run at once. It holds the latest state of each fit
/// that is under way, and what the combinator has kept of those that have finished.
class CheckpointParts {
 public:
  /// One fit's view of the checkpoint.
  class Part final : public Checkpoints {
   public:
    Part(CheckpointParts& parts, std::size_t number) : parts_(parts), number_(number), writes_seen_(parts.writes_) {}

    /// That control, with this part for its checkpoints.
    Control in(Control control);
    /// Forgets the fit's state. `keep` puts its result among the combinator's, while no checkpoint is being written.
    void finish(const std::function<void()>& keep);

    bool restore(const State& state) override;
    void offer(const State& state) override;
    void save(const State& state) override;

   private:
    void refresh(const State& state);
    State whole_with(const State& state);

    CheckpointParts& parts_;
    std::size_t number_;
    std::size_t writes_seen_;
  };

  /// With a null `whole`, nothing is kept. `finished` is the combinator's own state.
  CheckpointParts(Checkpoints* whole, Checkpoints::State finished) : whole_(whole), finished_(std::move(finished)) {}

  /// Fills the combinator's state, and readies the parts', if there is a checkpoint. No fit may be running.
  void restore();
  /// After an interruption, saves the results that no part has saved along with its own state.
  void save_finished();

 private:
  void serialize(Archive& archive);

  Checkpoints* whole_;
  Checkpoints::State finished_;
  std::mutex mutex_;
  std::map<std::size_t, std::string> states_;  // by number
  std::atomic<std::size_t> writes_ = 0;        // of the whole
  bool has_unsaved_results_ = false;
};

}  // namespace ssvm
