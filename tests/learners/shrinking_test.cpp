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

INSTANTIATE_TEST_SUITE_P(Lengths, Shrunk, testing::Values(1, 4));

}  // namespace
}  // namespace ssvm::test
