#include "harness/trials.hpp"
#include "model/evaluate.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

using Sets = std::vector<std::string>;

const std::vector<std::string> sequences{"data.generator=noisy-sequences", "data.examples=300",
                                         "data.test_examples=20"};

std::vector<std::string> plus(std::vector<std::string> sets, const std::vector<std::string>& more) {
  sets.insert(sets.end(), more.begin(), more.end());
  return sets;
}

TEST(Certificate, ResultsAreTheSameBitsAtAnyThreadCountAndCacheSize) {
  const std::vector<std::vector<std::string>> problems{
      plus(sequences, {"objective.rescaling=slack", "objective.c=0.05"}),
      plus(sequences, {"solver.name=one-slack", "objective.c=0.01"}),
      plus(sequences, {"kernel.name=rbf", "data.examples=100", "solver.tolerance=0.02"}),
      {"data.generator=circle", "data.examples=1500", "kernel.name=rbf"}};
  for (const auto& sets : problems) {
    std::vector<TrialResult> results;
    for (const auto& way : {std::pair(1, "1000"), std::pair(2, "0"), std::pair(5, "0.8")}) {
      with_threads(way.first,
                   [&] { results.push_back(train_with(plus(sets, {std::string("kernel.cache_mb=") + way.second}))); });
      ASSERT_EQ(results.back().record.summary.status, "converged");
      EXPECT_EQ(results.back().record.id, results[0].record.id);
      EXPECT_EQ(results.back().record.summary.primal, results[0].record.summary.primal);
      EXPECT_EQ(results.back().record.summary.dual, results[0].record.summary.dual);
      EXPECT_TRUE(model_of(results.back()).weights.input.values == model_of(results[0]).weights.input.values);
    }
  }
}

TEST(Certificate, ThePrimalIsTheObjectiveOfTheSavedModel) {
  for (const std::string limit : {"2", "1000"}) {
    const Plan plan =
        plan_for({case_data("classes.txt"), "objective.intercept=none", "objective.c=3", "solver.max_passes=" + limit});
    const TrialResult result = run_trial(plan.trials[0]);
    EXPECT_EQ(result.record.summary.status, limit == "2" ? "stopped" : "converged");
    const Matrix& w = model_of(result).weights.input;
    const Examples& examples = plan.trials[0].task->train();
    double objective = 0;
    for (const double weight : w.values) objective += weight * weight / 2;
    for (std::size_t e = 0; e < examples.size(); ++e) {
      const RowView x = examples.inputs().input.at(e, 0);
      std::vector<double> scores(w.columns);
      for (std::size_t c = 0; c < w.columns; ++c) {
        for (std::size_t k = 0; k < x.size; ++k) scores[c] += x.value[k] * w(x.column[k], c);
      }
      const double true_score = --scores[*examples[e].truth] + 1;
      objective += 3 * (1 + std::ranges::max(scores) - true_score);
    }
    EXPECT_NEAR(result.record.summary.primal, objective, 1e-10 * objective);
  }
}

// Each position has a feature of its own, so with a large C the optimum needs a constraint for each.
TEST(Certificate, SlackRescalingOnALongExampleTakesFewerPassesThanItHasParts) {
  const Scratch scratch;
  Random random(1);
  std::string text;
  for (int t = 1; t <= 300; ++t) text += std::to_string(random.below(2)) + " qid:1 " + std::to_string(t) + ":1\n";
  const std::string data = "data.train=" + scratch.write("d.txt", text);
  const Summary summary = train_with({data, "features.name=graph", "objective.rescaling=slack", "objective.c=1000",
                                      "objective.intercept=none"})
                              .record.summary;
  EXPECT_EQ(summary.status, "converged");
  // With no edges, each position needs the weights ±½.
  EXPECT_LE(summary.dual, 75 * (1 + 1e-9));
  EXPECT_GE(summary.primal, 75 * (1 - 1e-9));
  EXPECT_LT(summary.passes, 100);
}

TEST(Certificate, ASmallCDoesNotPassWithZeroWeights) {
  for (const std::string tolerance : {"0.001", "0.2"}) {
    const TrialResult result = train_with(plus(sequences, {"objective.c=1e-8", "solver.tolerance=" + tolerance}));
    EXPECT_EQ(result.record.summary.status, "converged");
    EXPECT_LT(result.record.metric("train", "error"), 0.6);
  }
}

TEST(Certificate, AnOptimumAtZeroIsProven) {
  const Scratch scratch;
  const std::string data = scratch.write("d.txt", "a 1:1\nb 1:1\nc 1:1\n");
  for (const std::string solver : {"n-slack", "one-slack"}) {
    const Summary summary = train_with({"data.train=" + data, "solver.name=" + solver}).record.summary;
    EXPECT_EQ(summary.status, "converged") << summary.reason;
    EXPECT_NEAR(summary.primal, 3, 1e-9);
  }
}

TEST(Certificate, ATinyLossUnderAHugeCHasItsTrueOptimum) {
  for (const std::string solver : {"n-slack", "one-slack"}) {
    const Summary summary =
        train_with({case_data("sequences.txt"), "loss.name=cost-matrix", "loss.file=" + answers_file("tiny-costs.csv"),
                    "objective.rescaling=slack", "objective.c=2e14", "objective.intercept=none",
                    "solver.tolerance=1e-5", "solver.name=" + solver})
            .record.summary;
    EXPECT_EQ(summary.status, "converged") << summary.reason;
    EXPECT_NEAR(summary.primal, 15.004, 0.001);
  }
}

TEST(Certificate, ATimeLimitKeepsATrueGap) {
  for (const Sets& sets : {Sets{case_data("sequences.txt")}, Sets{case_data("sequences.txt"), "solver.name=one-slack"},
                           Sets{case_data("two-classes.txt"), "kernel.name=rbf", "objective.c=100"}}) {
    Trial trial = plan_for(plus(sets, {"solver.tolerance=1e-9"})).trials[0];
    const Summary whole = trial.fit().summary;
    // By resuming, time runs out a third of the way there, however fast the machine.
    KeptState begun(static_cast<std::size_t>(whole.passes / 3));
    trial.fit({.checkpoints = &begun});
    trial.options.max_seconds = 1e-9;
    const Summary summary = trial.fit({.checkpoints = &begun}).summary;
    EXPECT_EQ(summary.status, "stopped");
    EXPECT_THAT(summary.reason, HasSubstr("max_seconds"));
    EXPECT_THAT(summary.gap(), AllOf(testing::Gt(1e-9), testing::Lt(0.9)));
    EXPECT_LE(summary.dual, whole.primal);
    EXPECT_GE(summary.primal, whole.dual);
  }
}

TEST(Certificate, ABadlyScaledProblemEndsByItselfWithAdvice) {
  const std::string points = "data.train=" + source_path("experiments/tutorials/three-classes.txt");
  const std::vector<std::vector<std::string>> problems{
      {case_data("classes.txt"), "kernel.name=polynomial", "kernel.gamma=1e4", "kernel.degree=200"},
      {case_data("two-classes.txt"), "kernel.name=polynomial", "kernel.gamma=1e4", "kernel.degree=200"},
      {case_data("classes.txt"), "objective.c=1e40"},
      {case_data("classes.txt"), "objective.c=1e300", "solver.name=one-slack"},
      {points, "kernel.name=polynomial", "kernel.gamma=10", "kernel.degree=12", "objective.c=1e9"}};
  for (const auto& sets : problems) {
    const TrialResult result = train_with(sets);
    EXPECT_THAT(result.record.summary.status, testing::AnyOf("stopped", "failed")) << sets.back();
    EXPECT_THAT(result.record.summary.reason, HasSubstr("scale the features"));
    if (!result.model) continue;
    for (const double weight : model_of(result).weights.input.values) ASSERT_TRUE(std::isfinite(weight));
  }
}

// Once C is large, the objective is C times the least total slack.
TEST(Certificate, AHugeCOnFewWeightsReachesTheLeastSlack) {
  const Summary large = train_with({case_data("classes.txt"), "objective.c=1e8"}).record.summary;
  EXPECT_EQ(large.status, "converged");
  for (const double c : {1e13, 1e14, 1e15, 1e16, 1e17, 1e18}) {
    const Summary huge = train_with({case_data("classes.txt"), fmt::format("objective.c={}", c)}).record.summary;
    EXPECT_EQ(huge.status, "converged") << c;
    EXPECT_LE(huge.dual / c, large.primal / 1e8);
    EXPECT_GE(huge.primal / c, large.dual / 1e8 * (1 - 1e-6));
  }
}

// C times the rounding of the scores would be a wide gap, were it charged to the rows that are clear of the margin.
TEST(Certificate, AHardMarginIsProvenUnderAHugeC) {
  const Scratch scratch;
  Random random(4);
  std::string text;
  for (int line = 0; line < 60; ++line)
    text += fmt::format("{} qid:{} 1:{} 2:{}\n", line % 2, line / 3, 8 * (line % 2) + random.normal(), random.normal());
  const std::string data = "data.train=" + scratch.write("d.txt", text);
  for (const std::string features : {"binary", "multiclass", "chain"}) {
    const Summary large = train_with({data, "features.name=" + features, "objective.c=1e3"}).record.summary;
    const Summary huge = train_with({data, "features.name=" + features, "objective.c=1e11"}).record.summary;
    EXPECT_EQ(huge.status, "converged") << features << ": " << huge.reason;
    EXPECT_NEAR(huge.primal, large.primal, 2e-3 * large.primal);
  }
}

}  // namespace
}  // namespace ssvm::test
