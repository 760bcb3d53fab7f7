#include <utility>

#include "harness/trials.hpp"
#include "model/predictor.hpp"

namespace ssvm::test {
namespace {

using Sets = std::vector<std::string>;

const std::vector<Sets> convex{{case_data("sequences.txt")},
                               {case_data("sequences.txt"), "objective.rescaling=slack"},
                               {case_data("sequences.txt"), "solver.name=one-slack"},
                               {case_data("classes.txt"), "kernel.name=rbf"},
                               {case_data("classes.txt"), "kernel.name=rbf", "solver.name=one-slack"},
                               {case_data("targets.txt")},
                               {case_data("targets.txt"), "solver.name=coordinate"},
                               {case_data("label-sets.txt"), "objective.c=10"},
                               {case_data("classes.txt"), "objective.c=1e4"},
                               {case_data("classes.txt"), "solver.name=multiclass"},
                               {case_data("two-classes.txt"), "kernel.name=rbf", "objective.c=100"},
                               {case_data("sequences.txt"), "learner.name=crf"}};

Trial trial_of(Sets sets, const Sets& more = {}) {
  sets.emplace_back("solver.tolerance=1e-7");
  sets.insert(sets.end(), more.begin(), more.end());
  return plan_for(sets).trials[0];
}

TEST(Resuming, FromAnyCheckpointGivesTheBitsOfAnUnbrokenRun) {
  std::vector<Sets> problems = convex;
  problems.push_back({case_data("sequences.txt"), "features.hidden=2"});
  problems.push_back({case_data("classes.txt"), "features.hidden=2", "kernel.name=rbf", "solver.name=one-slack"});
  problems.push_back({case_data("sequences.txt"), "features.hidden=2", "learner.name=perceptron"});
  for (const Sets& sets : problems) {
    SCOPED_TRACE(testing::PrintToString(sets));
    const Trial trial = trial_of(sets);
    for (const std::size_t offer : {0, 3, 8, 30}) {
      KeptState kept(offer);
      std::size_t reports = 0;
      const Control control{.on_progress = [&](const Bounds&) { ++reports; }, .checkpoints = &kept};
      const Fit whole = trial.fit(control);
      if (offer > 3 && kept.empty()) continue;
      const std::size_t whole_reports = std::exchange(reports, 0);
      const Fit resumed = trial.fit(control);
      EXPECT_LE(reports + offer, whole_reports);
      EXPECT_EQ(resumed.summary.status, whole.summary.status);
      EXPECT_EQ(resumed.summary.passes, whole.summary.passes);
      EXPECT_EQ(resumed.summary.oracle_calls, whole.summary.oracle_calls);
      EXPECT_EQ(resumed.summary.rounds.size(), whole.summary.rounds.size());
      EXPECT_TRUE(resumed.model.weights.input.values == whole.model.weights.input.values);
      EXPECT_TRUE(resumed.model.weights.intercept.values == whole.model.weights.intercept.values);
    }
  }
}

TEST(StartingFromAModel, ProvesTheSameOptimumOnMoreDataOrAnotherC) {
  for (const Sets& sets : convex) {
    const Summary cold = trial_of(sets).fit().summary;
    for (const Sets& other : {Sets{"data.limit=6"}, Sets{"objective.risk=mean"}, Sets{"data.scale=standard"}}) {
      SCOPED_TRACE(testing::PrintToString(sets) + other[0]);
      Trial trial = trial_of(sets);
      trial.start_from(trial_of(sets, other).fit().model);
      const Summary warm = run_trial(trial).record.summary;
      EXPECT_EQ(warm.status, "converged") << warm.reason;
      EXPECT_LE(warm.dual, cold.primal);
      EXPECT_GE(warm.primal, cold.dual);
    }
  }
}

TEST(StartingFromAModel, BeginsAsGoodAsThatModel) {
  for (const Sets& sets : convex) {
    SCOPED_TRACE(testing::PrintToString(sets));
    const Fit earlier = trial_of(sets, {"data.scale=standard"}).fit();
    Trial trial = trial_of(sets, {"data.scale=standard", "solver.max_passes=2"});
    trial.start_from(earlier.model);
    const Summary warm = run_trial(trial).record.summary;
    EXPECT_NEAR(warm.primal, earlier.summary.primal, 1e-6 * earlier.summary.primal);
    EXPECT_FALSE(warm.is_no_better_than_zero());
  }
}

TEST(StartingFromAModel, MatchesLabelsByNameAndFeaturesByIdOnAnyScale) {
  const Scratch scratch;
  const Model earlier =
      trial_of({"data.train=" + scratch.write("old", "b 2:1\nc 3:5\nd 2:-1 9:1\n"), "data.scale=standard"}).fit().model;
  Trial trial = trial_of({"data.train=" + scratch.write("new", "a 1:1\nb 2:1\nc 3:5\nd 2:-1 9:1\n")});
  trial.start_from(earlier);
  const Predictor predictor(earlier, plugins());
  const Matrix scores = predictor.line_scores(*predictor.bind(trial.task->train().data())).values;
  score_examples(*trial.start, trial.task->train().inputs(), {0, 1, 2, 3},
                 [&](std::size_t e, const ssvm_scores& theta) {
                   for (std::size_t label = 0; label < 3; ++label)
                     EXPECT_NEAR(Scores(theta).input(0, label + 1), scores(e, label), 1e-12);
                 });
}

TEST(StartingFromAModel, RefusesOneOfAnotherKind) {
  const Model earlier = trial_of(convex[3]).fit().model;
  EXPECT_THAT(refusal([&] { trial_of({case_data("classes.txt")}).start_from(earlier); }), HasSubstr("has a kernel"));
  EXPECT_THAT(refusal([&] { trial_of(convex[0]).start_from(earlier); }),
              HasSubstr("'multiclass', and this one 'chain'"));
}

TEST(Resuming, AfterASignalRepeatsNoStep) {
  std::vector<Sets> problems = convex;
  problems.push_back({case_data("sequences.txt"), "learner.name=perceptron"});
  for (const Sets& sets : problems) {
    SCOPED_TRACE(testing::PrintToString(sets));
    const Trial trial = trial_of(sets);
    const Fit whole = trial.fit();
    KeptState kept(SIZE_MAX);
    std::vector<double> passes;
    Control control{.on_progress = [&](const Bounds& bounds) { passes.push_back(bounds.passes); },
                    .cancellation = Cancellation([&] { return passes.size() >= 2; }),
                    .grace_seconds = HUGE_VAL,
                    .checkpoints = &kept};
    const Summary cut = trial.fit(control).summary;
    ASSERT_EQ(cut.status, "interrupted");
    ASSERT_FALSE(kept.empty());
    passes.clear();
    control.cancellation = {};
    EXPECT_TRUE(trial.fit(control).model.weights.input.values == whole.model.weights.input.values);
    EXPECT_GE(passes.front(), cut.passes);
  }
}

}  // namespace
}  // namespace ssvm::test
