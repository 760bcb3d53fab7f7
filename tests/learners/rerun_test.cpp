#include "harness/trials.hpp"

namespace ssvm::test {
namespace {

struct Rerun : testing::Test {
  TrialResult interrupted_after(std::size_t reports) const {
    const Control control{.on_progress = [&](const Bounds&) { reports -= reports > 0 ? 1 : 0; },
                          .cancellation = Cancellation([&] { return reports == 0; }),
                          .grace_seconds = HUGE_VAL};
    return run_trial(trial, control);
  }

  /// Returns what the file then holds.
  TrialResult store(TrialResult result) const {
    store_result(scratch / "m.h5", result);
    return load_trial(scratch / "m.h5");
  }

  Scratch scratch;
  Trial trial = plan_for({case_data("sequences.txt"), "learner.name=crf", "solver.tolerance=1e-9"}).trials[0];
};

TEST_F(Rerun, ThatIsInterruptedSoonerKeepsTheEarlierModel) {
  const TrialResult first = store(interrupted_after(8));
  const TrialResult second = store(interrupted_after(2));
  EXPECT_EQ(second.record.summary.status, "interrupted");
  EXPECT_EQ(second.record.summary.primal, first.record.summary.primal);
  EXPECT_TRUE(model_of(second).weights.input.values == model_of(first).weights.input.values);
  EXPECT_LT(store(interrupted_after(12)).record.summary.primal, first.record.summary.primal);
  EXPECT_EQ(store(run_trial(trial)).record.summary.status, "converged");
}

TEST_F(Rerun, ThatFailsSaysSoAndKeepsTheEarlierModel) {
  const TrialResult first = store(interrupted_after(8));
  const TrialResult second =
      store(result_of(trial, {.summary = {.status = "failed", .reason = "no memory", .is_worth_retrying = true}}));
  EXPECT_EQ(second.record.summary.reason, "no memory");
  EXPECT_TRUE(second.record.summary.is_worth_retrying);
  EXPECT_TRUE(model_of(second).weights.input.values == model_of(first).weights.input.values);
}

TEST_F(Rerun, ThatRunsOutOfTimeKeepsAFinishedModel) {
  store(run_trial(trial));
  TrialResult slower = interrupted_after(2);
  slower.record.summary.end(Cause::time_limit);
  EXPECT_EQ(store(slower).record.summary.status, "converged");
}

TEST_F(Rerun, WithOtherSettingsIsAnotherTrial) {
  store(run_trial(trial));
  const TrialResult other = train_with({case_data("sequences.txt"), "learner.name=crf", "solver.max_passes=2"});
  EXPECT_EQ(store(other).record.id, other.record.id);
}

}  // namespace
}  // namespace ssvm::test
