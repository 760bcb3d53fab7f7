#include "harness/trials.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

/// Lines of indicators, one from each of some ranges, which tell of the label by so much.
std::string indicators(std::size_t lines, std::size_t range, std::size_t lines_in_example) {
  Random random(3);
  std::string text;
  for (std::size_t line = 0; line < lines; ++line) {
    const std::size_t label = random.below(3);
    text += fmt::format("{}", label);
    if (lines_in_example > 1) text += fmt::format(" qid:{}", line / lines_in_example);
    for (std::size_t k = 0; k < 6; ++k)
      text += fmt::format(" {}:1", 1 + k * range + (random.below(3) == 0 ? label : random.below(range)));
    text += '\n';
  }
  return text;
}

TEST(DualAscent, ProvesTheOptimumOfLbfgsInFewerPasses) {
  for (const std::string learner : {"learner.name=crf", "learner.name=softmax-margin"}) {
    for (const std::string l1 : {"objective.l1=0", "objective.l1=0.5"}) {
      Trial trial = trial_on(indicators(2400, 200, 6), {learner, l1, "features.name=chain", "objective.c=5"});
      ASSERT_EQ(trial.options.solver, "dual-ascent");
      const Summary own = trial.fit().summary;
      trial.options.solver = "lbfgs";
      const Summary other = trial.fit().summary;
      EXPECT_EQ(own.status, "converged");
      EXPECT_LE(own.dual, other.primal);
      EXPECT_GE(own.primal, other.dual);
      EXPECT_LT(own.passes, other.passes);
    }
  }
}

TEST(DualAscent, LeavesAHugeCOnFewWeightsToLbfgsAndResumesThere) {
  const Trial trial =
      trial_on(indicators(2400, 4, 1), {"learner.name=crf", "objective.c=1e5", "solver.max_passes=400"});
  ASSERT_EQ(trial.options.solver, "dual-ascent");
  KeptState counter(SIZE_MAX);
  const Fit whole = trial.fit({.checkpoints = &counter});
  ASSERT_EQ(whole.summary.status, "converged");
  KeptState kept(counter.offers - 2);
  trial.fit({.checkpoints = &kept});
  EXPECT_TRUE(trial.fit({.checkpoints = &kept}).model.weights.input.values == whole.model.weights.input.values);
}

}  // namespace
}  // namespace ssvm::test
