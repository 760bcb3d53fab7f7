#include <fmt/format.h>

#include "cli/workspace.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

struct Stages : Workspace {
  Stages() {
    write("e.ini",
          "[data]\ntrain = points\n[kernel]\nname = rbf\ngamma = 2^-12 .. 2^12 x 16\n"
          "[objective]\nc = 2^-6 .. 2^6 x 8\n[evaluation]\nfolds = 3\n");
  }

  /// The label says whether a point lies outside a circle, or is noise.
  void write_points(std::size_t count, bool is_noise) const {
    Random random(3);
    std::string text;
    for (std::size_t point = 0; point < count; ++point) {
      const double x = random.normal();
      const double y = random.normal();
      text += fmt::format("{} 1:{} 2:{}\n", is_noise ? point % 2 : x * x + y * y > 1.4 ? 1 : 0, x, y);
    }
    write("points", text);
  }

  nlohmann::json best_in(const std::string& folder) const { return shown(folder + " --best").at(0); }
};

TEST_F(Stages, HalvingEndsOnAFewOfTheGridsOwnTrialsAndResumes) {
  write_points(450, false);
  ok("ssvm run e.ini --out grid; ssvm run e.ini --out halved --set evaluation.search=halving");
  const nlohmann::json finalists = results_in("halved");
  ASSERT_EQ(finalists.size(), 3);
  const nlohmann::json grid = results_in("grid");
  for (const nlohmann::json& trial : finalists) {
    const auto same = std::ranges::find(grid, trial["id"], [](const nlohmann::json& other) { return other["id"]; });
    ASSERT_NE(same, grid.end());
    EXPECT_EQ((*same)["primal"], trial["primal"]);
  }
  EXPECT_NEAR(best_in("halved")["metrics"]["cv"]["error"], best_in("grid")["metrics"]["cv"]["error"], 0.01);
  ok("rm -r halved/halving/2 halved/trials");
  EXPECT_THAT(run("ssvm run e.ini --out halved --set evaluation.search=halving --threads 1").err,
              HasSubstr("35 trials, 0 to run"));
  EXPECT_EQ(results_in("halved"), finalists);
}

TEST_F(Stages, HalvingKnowsTheEdgesOfTheWholeGrid) {
  write_points(150, false);
  const std::string halving = "ssvm run e.ini --set evaluation.search=halving ";
  EXPECT_THAT(ok(halving + "--set 'kernel.gamma=2^-12 .. 2^-6 x 4'"),
              HasSubstr("gamma (0.015625) is the largest tried"));
  EXPECT_THAT(ok(halving), Not(HasSubstr("The best gamma")));
}

TEST_F(Stages, NestedFoldsReportChanceOnNoise) {
  write_points(120, true);
  EXPECT_THAT(ok("ssvm run e.ini --out o --set evaluation.outer_folds=3"), HasSubstr("On nested folds"));
  const nlohmann::json metrics = best_in("o")["metrics"];
  EXPECT_NEAR(metrics["nested"]["error"], 0.5, 0.09);  // two standard errors
  double sum = 0;
  for (const char* fold : {"1", "2", "3"})
    sum += best_in(std::string("o/nested/") + fold)["metrics"]["test"]["error"].get<double>();
  EXPECT_NEAR(metrics["nested"]["error"], sum / 3, 1e-12);
  EXPECT_THAT(ok("h5dump -a /facts/examples o/nested/1/trials/$(ls o/nested/1/trials | grep h5 | head -1)"),
              HasSubstr("80"));
}

struct Reruns : Workspace {
  Reruns() {
    write("e.ini",
          "[data]\ntrain = classes.txt\n[oracle]\nname = slow\n[objective]\nc = 2^-10 .. 2^-2 x 2\n"
          "[evaluation]\nfolds = 2\nouter_folds = 2\nsearch = halving\n");
    ok("mkfifo gate; " + command);
    finished = results_in("o");
  }

  /// Signals a run that has reached this stage. Its oracle waits there until someone opens the gate, after the signal.
  int cut_off(const std::string& stage, const std::string& signal, const std::string& sets = "") const {
    return run(fmt::format("rm -rf o/{0}/trials; : > log; WORKING=gate {1} {2} 2> log & "
                           "until grep -q 'o/{0}: ' log; do kill -0 $! || exit 1; sleep 0.01; done; "
                           "kill -{3} $!; exec 3<> gate; wait $!",
                           stage, command, sets, signal))
        .status;
  }

  std::string command = "ssvm run e.ini --out o --threads 1 --plugin-dir $BUILD/fixtures/working";
  nlohmann::json finished;
};

TEST_F(Reruns, ThatAreCutOffKeepTheFinalistsAndTheNestedFigure) {
  ASSERT_EQ(finished.size(), 3);
  ASSERT_THAT(finished.dump(), HasSubstr("\"nested\""));
  for (const std::string stage : {"halving/1", "nested/1/halving/1", "nested/2"}) {
    for (const std::string signal : {"TERM", "KILL"}) {
      EXPECT_GT(cut_off(stage, signal), 128) << stage << ' ' << signal;
      EXPECT_EQ(results_in("o"), finished) << stage << ' ' << signal;
    }
    ok(command);
  }
}

TEST_F(Reruns, WithOtherSettingsOrDataNeverShowTheEarlierNestedFigure) {
  ok("tail -n +2 classes.txt > fewer.txt; cp -r o finished");
  for (const std::string key :
       {"evaluation.outer_folds=3", "objective.c=2^-10,2^-9,2^-8,2^-7,2^-6,2^-5,2^-4,2^-3,2^-2,1",
        "evaluation.select=macro_f1", "data.train=fewer.txt"}) {
    ok("rm -r o; cp -r finished o");
    EXPECT_GT(cut_off("halving/1", "KILL", "--set " + key), 128) << key;
    EXPECT_THAT(run("ssvm show o").out, Not(HasSubstr("nested"))) << key;
  }
}

TEST_F(Stages, NeedSomethingToChooseByAndOneProcess) {
  write_points(30, false);
  EXPECT_THAT(run("ssvm run e.ini --set evaluation.search=halving --set evaluation.folds=0").err,
              HasSubstr("needs evaluation.folds or data.validation"));
  EXPECT_THAT(run("ssvm run e.ini --set evaluation.outer_folds=2 --shard 0/2").err, HasSubstr("run in one process"));
}

}  // namespace
}  // namespace ssvm::test
