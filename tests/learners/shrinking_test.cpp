#include "harness/trials.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

/// Too many rows for their kernel values to be kept, in nine clouds that barely touch.
struct Shrunk : testing::TestWithParam<std::size_t> {
  Shrunk() {
    Random random(3);
    std::string text;
    for (std::size_t row = 0; row < 4800; ++row) {
      const std::size_t label = random.below(9);
      const std::size_t line_of_grid = label / 3;
      const double x = 6 * static_cast<double>(label % 3) + random.normal();
      const double y = 6 * static_cast<double>(line_of_grid) + random.normal();
      const std::string qid = GetParam() > 1 ? fmt::format("qid:{}", row / GetParam()) : "";
      text += fmt::format("{} {} 1:{} 2:{}\n", label, qid, x, y);
    }
    trial = plan_for({"data.train=" + scratch.write("data", text), "kernel.name=rbf", "kernel.gamma=0.1",
                      "solver.tolerance=0.01", "objective.intercept=none"})
                .trials[0];
  }

  Scratch scratch;
  Trial trial;
};

/// Only a check makes a second pass of the oracle in one round, but for the audit that ends training.
std::size_t checks_in(const Summary& summary) {
  std::size_t checks = 0;
  for (std::size_t i = 1; i < summary.trace.size(); ++i)
    checks += summary.trace[i].passes > summary.trace[i - 1].passes + 1 ? 1 : 0;
  return checks;
}

TEST_P(Shrunk, BoundsHoldForTheSavedModelWhenEveryScoreIsFresh) {
  const Fit fit = trial.fit();
  ASSERT_EQ(fit.summary.status, "converged") << fit.summary.reason;
  ASSERT_GT(checks_in(fit.summary), 1);
  // one-slack never shrinks, and begins by measuring the model that it is given.
  Trial measuring = trial;
  measuring.options.solver = "one-slack";
  measuring.options.max_passes = 2;
  measuring.start_from(fit.model);
  const double objective = measuring.fit({.start = measuring.start.get()}).summary.primal;
  EXPECT_NEAR(fit.summary.primal, objective, 1e-9 * objective);
  EXPECT_LE(fit.summary.dual, objective);
}

TEST_P(Shrunk, AResumedFitOnOtherThreadsHasTheSameBits) {
  KeptState kept(6);
  std::vector<Vector> weights;
  for (const std::size_t threads : {1, 3})
    with_threads(threads, [&] { weights.push_back(trial.fit({.checkpoints = &kept}).model.weights.input.values); });
  ASSERT_FALSE(kept.empty());
  EXPECT_TRUE(weights[0] == weights[1]);
}

/// As many rows, for smo: a disc that has a few wrong labels, or a wave to regress on.
struct ShrunkMachine : testing::TestWithParam<bool> {
  ShrunkMachine() {
    Random random(3);
    std::string text;
    for (std::size_t row = 0; row < 4800; ++row) {
      const double x = random.normal();
      const double y = random.normal();
      const double side = x * x + y * y + 0.1 * random.normal() < 1.4 ? 1 : -1;
      text += fmt::format("{} 1:{} 2:{}\n", GetParam() ? side : std::sin(x) + 0.05 * random.normal(), x, y);
    }
    trial =
        plan_for({"data.train=" + scratch.write("data", text), "kernel.name=rbf", "kernel.gamma=0.5", "objective.c=10"})
            .trials[0];
  }

  Scratch scratch;
  Trial trial;
};

TEST_P(ShrunkMachine, ItsBoundsHoldForAllTheExamples) {
  const Fit fit = trial.fit();
  ASSERT_EQ(fit.summary.status, "converged") << fit.summary.reason;
  // Between two checks, the primal stands still.
  ASSERT_EQ(fit.summary.trace[1].primal, fit.summary.trace[0].primal);
  const Examples& examples = trial.task->train();
  const Weights& weights = fit.model.weights;
  const Expansion expansion = weights.expansion.value_or(Expansion());
  const Matrix f = sum_of_kernels(weights, expansion, examples.inputs(), examples.data().all(), {});
  double objective = 0;
  for (std::size_t j = 0; j < weights.input.rows; ++j)
    objective += weights.input(j, 0) * (f(expansion.training_rows[j], 0) - weights.intercept(0, 0)) / 2;
  for (std::size_t e = 0; e < examples.size(); ++e) {
    const double target = std::stod(std::string(examples.data().labels[e]));
    objective += 10 * std::max(0.0, GetParam() ? 1 - target * f(e, 0) : std::abs(target - f(e, 0)) - 0.1);
  }
  EXPECT_NEAR(fit.summary.primal, objective, 1e-8 * objective);
  EXPECT_LE(fit.summary.dual, objective);
}

TEST_P(ShrunkMachine, AResumedFitOnOtherThreadsHasTheSameBits) {
  KeptState kept(4);
  std::vector<Vector> weights;
  for (const std::size_t threads : {1, 3})
    with_threads(threads, [&] { weights.push_back(trial.fit({.checkpoints = &kept}).model.weights.input.values); });
  ASSERT_FALSE(kept.empty());
  EXPECT_TRUE(weights[0] == weights[1]);
}

TEST_P(ShrunkMachine, AFitThatStopsBeforeAnyCheckHasLearnt) {
  trial.options.max_passes = 2;
  const Fit fit = trial.fit();
  EXPECT_EQ(fit.summary.status, "stopped");
  EXPECT_GT(fit.model.weights.input.rows, 0);
}

INSTANTIATE_TEST_SUITE_P(Tasks, ShrunkMachine, testing::Bool());
INSTANTIATE_TEST_SUITE_P(Lengths, Shrunk, testing::Values(1, 4));

}  // namespace
}  // namespace ssvm::test
