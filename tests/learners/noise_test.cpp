// Random labels on one or two features leave a flat optimum, on which a solver's rules of thumb can go round in
// circles.
#include "harness/trials.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

std::string noise(std::uint64_t seed, std::size_t lines, double scale) {
  Random random(seed);
  std::string text;
  for (std::size_t line = 0; line < lines; ++line) {
    text += fmt::format("c{} qid:{}", line < 3 ? line : random.below(3), line / 5);
    for (std::uint64_t feature = 0; feature <= seed % 2; ++feature)
      text += fmt::format(" {}:{:.3g}", feature + 1, scale * random.normal());
    text += '\n';
  }
  return text;
}

void expect_proofs(std::size_t lines, double scale, const std::vector<std::string>& problem) {
  const Scratch scratch;
  std::vector<std::string> sets{"data.train=" + (scratch / "data")};
  sets.insert(sets.end(), problem.begin(), problem.end());
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    scratch.write("data", noise(seed, lines, scale));
    const Plan plan = plan_for(sets);
    for (std::size_t i = 0; i < plan.trials.size(); ++i) {
      const Summary summary = plan.trials[i].fit().summary;
      EXPECT_EQ(summary.status, "converged") << "seed " << seed << ", " << plan.describe(i) << ": " << summary.gap();
    }
  }
}

TEST(Noise, PruningDoesNotSpoilAKernelModelOfRowsThatAreAlike) {
  expect_proofs(20, 1, {"features.name=multiclass,chain", "kernel.name=rbf", "objective.c=100"});
}

TEST(Noise, NewtonRoundsProveASmallModelOnLargeValues) {
  expect_proofs(10, 100, {"objective.rescaling=margin,slack", "objective.c=1,100"});
}

}  // namespace
}  // namespace ssvm::test
