#include "learners/combinators/checkpoint_parts.hpp"

#include <gtest/gtest.h>

namespace ssvm::test {
namespace {

/// Takes an offer only when the test says that a write is due.
struct Scheduled final : Checkpoints {
  bool restore(const State& state) override {
    Archive archive = Archive::reading(bytes);
    state(archive);
    return true;
  }
  void offer(const State& state) override {
    if (is_due) save(state);
  }
  void save(const State& state) override {
    bytes.clear();
    Archive archive = Archive::appending_to(bytes);
    state(archive);
    is_due = false;
  }

  std::string bytes;
  bool is_due = false;
};

Checkpoints::State state_of(int& steps) {
  return [&steps](Archive& archive) { archive(steps); };
}

TEST(CheckpointParts, AFitThatNeverComesWhenAWriteIsDueIsSavedToo) {
  Scheduled whole;
  CheckpointParts parts(&whole, [](Archive& /*archive*/) {});
  CheckpointParts::Part quick(parts, 0);
  CheckpointParts::Part slow(parts, 1);
  for (int steps = 1; steps <= 3; ++steps) {
    slow.offer(state_of(steps));
    whole.is_due = true;
    quick.offer(state_of(steps));
  }

  CheckpointParts again(&whole, [](Archive& /*archive*/) {});
  again.restore();
  for (const std::size_t number : {0, 1}) {
    int steps = 0;
    EXPECT_TRUE(CheckpointParts::Part(again, number).restore(state_of(steps)));
    EXPECT_EQ(steps, 3);
  }
}

}  // namespace
}  // namespace ssvm::test
