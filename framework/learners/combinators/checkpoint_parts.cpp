#include "learners/combinators/checkpoint_parts.hpp"

#include <utility>

namespace ssvm {

void CheckpointParts::serialize(Archive& archive) {
  ++writes_;
  finished_(archive);
  Subset numbers;
  for (const auto& entry : states_) numbers.push_back(entry.first);
  archive(numbers);
  for (const std::size_t number : numbers) archive(states_[number]);
}

void CheckpointParts::restore() {
  if (whole_ != nullptr) whole_->restore([this](Archive& archive) { serialize(archive); });
}

void CheckpointParts::save_finished() {
  if (has_unsaved_results_) whole_->save([this](Archive& archive) { serialize(archive); });
}

Control CheckpointParts::Part::in(Control control) {
  control.checkpoints = parts_.whole_ != nullptr ? this : nullptr;
  return control;
}

void CheckpointParts::Part::finish(const std::function<void()>& keep) {
  const std::scoped_lock lock(parts_.mutex_);
  keep();
  if (parts_.whole_ == nullptr) return;
  parts_.states_.erase(number_);
  parts_.has_unsaved_results_ = true;
  parts_.whole_->offer([this](Archive& archive) { parts_.serialize(archive); });
}

bool CheckpointParts::Part::restore(const State& state) {
  const std::scoped_lock lock(parts_.mutex_);
  const auto found = parts_.states_.find(number_);
  if (found == parts_.states_.end()) return false;
  Archive archive = Archive::reading(found->second);
  state(archive);
  return true;
}

void CheckpointParts::Part::refresh(const State& state) {
  std::string& bytes = parts_.states_[number_];
  bytes.clear();
  Archive own = Archive::appending_to(bytes);
  state(own);
}

Checkpoints::State CheckpointParts::Part::whole_with(const State& state) {
  return [this, &state](Archive& archive) {
    refresh(state);
    parts_.serialize(archive);
    writes_seen_ = parts_.writes_;
  };
}

/// A copy costs time, so a fit makes one only for each write of the whole. That of a fit with long steps, which never
/// comes when a write is due, then goes into the next.
void CheckpointParts::Part::offer(const State& state) {
  const std::scoped_lock lock(parts_.mutex_);
  if (std::exchange(writes_seen_, parts_.writes_) != parts_.writes_) refresh(state);
  parts_.whole_->offer(whole_with(state));
}

void CheckpointParts::Part::save(const State& state) {
  const std::scoped_lock lock(parts_.mutex_);
  parts_.whole_->save(whole_with(state));
  parts_.has_unsaved_results_ = false;
}

}  // namespace ssvm
