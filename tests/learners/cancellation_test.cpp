// Promptness is counted in polls, not seconds: work must poll as it goes, and stop at the first yes.
#include <atomic>

#include "harness/trials.hpp"
#include "learners/stop_rule.hpp"
#include "search/search.hpp"
#include "support/parallel.hpp"

namespace ssvm::test {
namespace {

using Sets = std::vector<std::string>;

/// Says yes from its n-th poll on.
struct Countdown {
  explicit Countdown(std::size_t n) : cancellation([this, n] { return ++polls >= n; }) {}

  std::atomic<std::size_t> polls = 0;
  Cancellation cancellation;
};

Plan plan_on_points(Sets sets) {
  sets.insert(sets.begin(), {"data.generator=moons", "data.examples=600", "data.test_examples=600",
                             "solver.tolerance=0.05", "learner.epochs=2"});
  return plan_for(sets);
}

TEST(Cancellation, EveryLearnerStopsAtTheFirstYesAndIsNeverCalledFinished) {
  const std::vector<Sets> learners{{"solver.name=n-slack"},
                                   {"solver.name=one-slack"},
                                   {"solver.name=coordinate"},
                                   {"kernel.name=rbf", "objective.intercept=none", "objective.rescaling=slack"},
                                   {"kernel.name=rbf", "objective.intercept=none", "solver.name=one-slack"},
                                   {"kernel.name=rbf", "solver.name=smo"},
                                   {"learner.name=perceptron"},
                                   {"learner.name=perceptron", "kernel.name=rbf"},
                                   {"learner.name=prototypes"},
                                   {"learner.name=kernel-density"},
                                   {"learner.name=nearest-neighbours"}};
  for (const Sets& sets : learners) {
    const Plan plan = plan_on_points(sets);
    const auto run = [&](Countdown& countdown) {
      TrialResult result;
      with_threads(1, [&] { result = run_trial(plan.trials[0], {.cancellation = countdown.cancellation}); });
      return result;
    };
    Countdown never(SIZE_MAX);
    const Summary whole = run(never).record.summary;
    for (std::size_t n = 1; n <= never.polls; n += 1 + n / 2) {
      SCOPED_TRACE(testing::PrintToString(sets) + " at poll " + std::to_string(n));
      Countdown countdown(n);
      const Summary summary = run(countdown).record.summary;
      EXPECT_EQ(summary.status, "interrupted") << summary.reason;
      EXPECT_LE(countdown.polls, n + 2);
      EXPECT_FALSE(summary.dual > whole.primal || summary.primal < whole.dual);
    }
  }
}

TEST(Cancellation, KernelValuesArePolledWhileTheyAreComputed) {
  for (const std::string learner : {"kernel-density", "nearest-neighbours"}) {
    const Plan plan = plan_on_points({"learner.name=" + learner});
    const Examples& examples = plan.trials[0].task->train();
    const TrialResult result = run_trial(plan.trials[0]);
    Countdown countdown(3);
    std::atomic<std::size_t> scored = 0;
    const auto count = [&](std::size_t, const ssvm_scores&) { ++scored; };
    EXPECT_THROW(model_of(result).score(examples.inputs(), examples.data().all(), count, countdown.cancellation),
                 Cancelled);
    EXPECT_EQ(scored, 0);
  }
}

TEST(Cancellation, AHurriedSearchEndsAfterOneCallWithATrueBound) {
  const Scratch scratch;
  const std::string words = "data.train=" + scratch.write("words", "a B-X\nb I-X\nc O\nd B-Y\ne O\nf B-X\ng B-Y\n");
  for (const Sets& sets : {Sets{words, "features.name=segments", "objective.rescaling=slack"},
                           Sets{words, "features.name=segments", "loss.name=f1"}}) {
    const Trial trial = plan_for(sets).trials[0];
    const Model model = trial.fit().model;
    const Examples& examples = trial.task->train();
    model.score(examples.inputs(), {0}, [&](std::size_t e, const ssvm_scores& scores) {
      Problem problem = trial.problem(examples);
      Search search(problem);
      search.load(e, scores);
      const Separation exact = search.most_violated({}, 0, 0);
      const std::uint64_t calls = search.oracle_calls();
      ASSERT_GT(calls, 1);
      problem.hurry = Cancellation([] { return true; });
      EXPECT_GE(search.most_violated({}, 0, 0).bound, exact.violation);
      EXPECT_EQ(search.oracle_calls(), calls + 1);
    });
  }
}

TEST(Cancellation, ATimeLimitEndsAStepThatHasBegun) {
  const Control control;
  StopRule rule({.max_seconds = 1e-12}, control);
  EXPECT_FALSE(rule.is_out_of_time());
  rule.begin_steps();
  EXPECT_TRUE(rule.is_out_of_time());
  rule.begin_conclusion();
  EXPECT_FALSE(rule.is_out_of_time());
  EXPECT_TRUE(rule.hurry().is_requested());
}

}  // namespace
}  // namespace ssvm::test
