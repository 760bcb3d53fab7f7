#include "harness/trials.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

/// Every class has the same mean and as many rows, so their pulls cancel and w = 0 is optimal.
std::string hopeless_classes() {
  Random random(8);
  std::string text;
  for (int label = 0; label < 8; ++label) {
    for (int pair = 0; pair < 20; ++pair) {
      const std::array x{random.normal(), random.normal()};
      text += fmt::format("{0} 1:{1} 2:{2}\n{0} 1:{3} 2:{4}\n", label, 3 + x[0], x[1], 3 - x[0], -x[1]);
    }
  }
  return text;
}

TEST(Origin, WhereItIsOptimalItIsSoonProvenFarBeyondTheTolerance) {
  const Scratch scratch;
  const Plan plan = plan_for({"data.train=" + scratch.write("data", hopeless_classes()), "objective.c=1,1e-4",
                              "solver.name=n-slack,multiclass", "solver.max_passes=400"});
  for (const Trial& trial : plan.trials) {
    const Summary summary = trial.fit().summary;
    const double c = trial.options.cost();
    EXPECT_EQ(summary.status, "converged") << trial.settings.text("solver.name") << ": " << summary.reason;
    EXPECT_NEAR(summary.primal, 320 * c, 1e-9 * c);
    EXPECT_LE(summary.gap(), 1e-6);
  }
}

/// One class in three lies all over the others, so no kernel of this width finds much to gain.
TEST(Origin, EverySolverOfAFreeInterceptProvesThatThereIsNothingToGain) {
  Random random(5);
  std::string text;
  for (int row = 0; row < 120; ++row) text += fmt::format("{} 1:{}\n", row % 3 == 0 ? 1 : -1, random.normal());
  for (const std::string setting :
       {"kernel.name=rbf", "solver.name=smo", "solver.name=coordinate", "solver.name=newton"}) {
    const Summary summary =
        trial_on(text, {setting, "objective.intercept=free", "solver.max_passes=200"}).fit().summary;
    EXPECT_EQ(summary.status, "converged") << setting << ": " << summary.reason;
    EXPECT_NEAR(summary.primal, 80, 0.08) << setting;
  }
}

TEST(Origin, OneSlackTakesAPlaneWhoseNormalIsZero) {
  const std::string crosswise = "1 1:1 2:1\n1 1:-1 2:-1\n-1 1:1 2:-1\n-1 1:-1 2:1\n";
  EXPECT_EQ(trial_on(crosswise, {"solver.name=one-slack"}).fit().summary.status, "converged");
}

}  // namespace
}  // namespace ssvm::test
