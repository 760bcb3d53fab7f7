#include "cli/workspace.hpp"

namespace ssvm::test {
namespace {

using testing::Contains;

struct Verdict : Workspace {
  Verdict() { ok("cp $SOURCE/tests/answers/* ."); }

  /// The lines of the summary that judge the variant `rare`.
  std::vector<std::string> on_rare(const std::string& arguments) const {
    std::vector<std::string> lines = lines_of(ok("ssvm run --out o " + arguments));
    std::erase_if(lines, [](const std::string& line) { return line.find("variant=rare") == std::string::npos; });
    return lines;
  }

  std::vector<nlohmann::json> best_settings() const {
    std::vector<nlohmann::json> settings;
    for (const nlohmann::json& trial : shown("o")) {
      if (trial["best"]) settings.push_back(trial["settings"]);
    }
    return settings;
  }
};

TEST_F(Verdict, ADataSetIsJudgedAsIfItWereAlone) {
  const std::vector<std::string> alone = on_rare("one-set.ini");
  EXPECT_THAT(alone,
              AllOf(Contains(HasSubstr("Best by cross-validated loss")), Contains(HasSubstr("slack is better"))));
  EXPECT_EQ(on_rare("two-sets.ini"), alone);
  write("more.ini",
        read("two-sets.ini") +
            "kernel.name = rbf\ndata.validation = ring.txt\nevaluation.select = error\nloss.name = hamming, zero-one\n"
            "experiment.seed = 1, 2\n[variant numbers]\ndata.train = ring.txt\nfeatures.name = regression\n"
            "kernel.name = rbf\nobjective.rescaling = margin\n[variant plain]\ndata.train = rare-train.csv\n"
            "data.test = rare-test.csv\n");
  EXPECT_EQ(on_rare("more.ini"), alone);
  EXPECT_THAT(ok("ssvm show o"),
              AllOf(HasSubstr("Best by validation error"), HasSubstr("Best by cross-validated rmse")));
}

TEST_F(Verdict, AVariantChoosesItsOwnMetric) {
  write("e.ini", read("one-set.ini") + "evaluation.select = error\n");
  write("f.ini", "[variant first]\ndata.train = ring.txt\n" + read("e.ini"));
  EXPECT_THAT(on_rare("f.ini"), Contains(HasSubstr("Best by cross-validated error")));
}

TEST_F(Verdict, SettingsAreRankedByTheirMeanOverSeeds) {
  ok("ssvm run one-set.ini --out o --set experiment.seed=0,1,2,3,4");
  const auto choice_of = [](const nlohmann::json& settings) {
    return settings["objective.rescaling"].dump() + settings["objective.c"].dump();
  };
  std::map<std::string, double> sums;
  for (const nlohmann::json& trial : shown("o"))
    sums[choice_of(trial["settings"])] += trial["metrics"]["cv"]["loss"].get<double>();
  const std::vector<nlohmann::json> best = best_settings();
  ASSERT_EQ(best.size(), 5);
  for (const nlohmann::json& settings : best) {
    EXPECT_EQ(choice_of(settings),
              std::ranges::min_element(sums, {}, [](const auto& sum) { return sum.second; })->first);
  }
  EXPECT_THAT(ok("ssvm show o"), AllOf(HasSubstr("in test loss, as a mean over 5 seeds"), Not(HasSubstr("seed="))));
}

TEST_F(Verdict, AModelAtZeroIsNeverBest) {
  // The commoner class comes first, so w = 0 has the lowest error of all.
  const std::string line = "ssvm run one-set.ini --out o --set evaluation.select=error --set objective.c=1 ";
  for (const std::string solver : {"n-slack", "one-slack", "smo --set objective.intercept=free"}) {
    EXPECT_THAT(ok(line + "--set solver.max_passes=1 --set solver.name=" + solver), HasSubstr("better than w = 0"));
    EXPECT_TRUE(best_settings().empty());
  }
  ok(line + "--set solver.max_passes=1,1000");
  ASSERT_EQ(best_settings().size(), 1);
  EXPECT_EQ(best_settings()[0]["solver.max_passes"], 1000);
}

TEST_F(Verdict, ARowSaysThatItsFoldsStoppedShort) {
  const std::string table =
      ok("ssvm run e.ini --out o --set solver.max_passes=10 --set solver.tolerance=1e-9 --set objective.c=1,2 --set "
         "objective.risk=sum");
  EXPECT_THAT(lines_of(table), Contains(HasSubstr(", 3 folds stopped")).Times(2));
  EXPECT_THAT(table, HasSubstr("come from a fit that stopped short"));
  EXPECT_THAT(ok("ssvm show o --format csv"), HasSubstr("fold 1 stopped short"));
}

TEST_F(Verdict, AModelNoBetterThanAConstantGetsItsLikelyCause) {
  const auto messages_of = [&](const std::string& arguments) { return run("ssvm train -o m.h5 " + arguments).err; };
  const std::string no_better = "no better than a constant prediction";
  // The one feature says nothing about the counts.
  write("counts.txt", ok("for i in $(seq 240); do echo $((i % 3 ? 9 : i / 3 % 12)) 1:1; done"));
  EXPECT_THAT(messages_of("counts.txt"), AllOf(HasSubstr(no_better), HasSubstr("features.name = regression")));
  EXPECT_THAT(messages_of("counts.txt --set features.name=regression"), HasSubstr(no_better));
  write("faint.txt", ok("for i in $(seq 60); do echo $((i % 3 > 0)) 1:$((i % 3 > 0))e-5; done"));
  EXPECT_THAT(messages_of("faint.txt"), AllOf(HasSubstr(no_better), HasSubstr("set data.scale")));
  EXPECT_THAT(messages_of("faint.txt --set data.scale=standard"), Not(HasSubstr(no_better)));
  EXPECT_THAT(messages_of("rare-train.csv --set objective.c=1e-6"), HasSubstr("objective.c may be too small"));
  EXPECT_THAT(messages_of("rare-train.csv --set solver.max_seconds=1e-9"),
              AllOf(HasSubstr("stopped short of the optimum"), Not(HasSubstr("too small"))));
  EXPECT_THAT(messages_of("ring.txt --set kernel.name=rbf --set kernel.gamma=1e6 --set evaluation.folds=3"),
              HasSubstr("lower objective.c or kernel.gamma"));
  EXPECT_THAT(ok("ssvm show m.h5"), HasSubstr(no_better));

  // Under these costs, slack rescaling pays for a lower loss with more errors than a constant makes.
  ok("ssvm run one-set.ini --out o --set objective.c=1");
  EXPECT_TRUE(shown("o")[0].contains("warning"));
  EXPECT_FALSE(shown("o")[1].contains("warning"));
  EXPECT_THAT(read("o/report.html"), HasSubstr(no_better));
  for (const std::string file :
       {"classes.txt", "sequences.txt", "$SOURCE/tests/cases/label-sets.txt", "$SOURCE/tests/cases/targets.txt"}) {
    EXPECT_THAT(messages_of(file), Not(HasSubstr(no_better))) << file;
  }
}

TEST_F(Verdict, PredictGivesOnePredictionForEachRow) {
  ok("ssvm train rare-train.csv -o table.h5; ssvm train sets.txt -o sets.h5 --set objective.c=100");
  const auto count = [&](const std::string& model, const std::string& text) {
    return lines_of(ok("ssvm predict " + model + " " + write("rows", text))).size();
  };
  EXPECT_EQ(lines_of(ok("ssvm predict table.h5 blank-row.csv")).size(), 3);
  EXPECT_EQ(count("table.h5", "a,b\n,\n1,2\n\n,\n\n"), 3);
  EXPECT_EQ(count("table.h5", ",\n1,2\n3,4\n"), 3);
  EXPECT_THAT(lines_of(ok("ssvm predict sets.h5 sets-blank-row.txt")), ElementsAre("1", testing::_, "2"));
  EXPECT_EQ(count("sets.h5", "1 1:1\n \n2 2:1\n \n"), 4);
  ok("cut -d, -f1,3 rare-train.csv > one.csv; ssvm train one.csv -o one.h5");
  EXPECT_EQ(count("one.h5", "a\n1\n\n\"\"\n2\n\n"), 4);

  // A spreadsheet pads a table with blank rows, and the labelled rows are still measured.
  const Outcome padded = run("ssvm predict table.h5 " + write("rows", "a,b,y\n0,0,common\n,,\n0,0,rare\n,,\n,,\n"));
  EXPECT_EQ(lines_of(padded.out).size(), 3);
  EXPECT_THAT(padded.err, HasSubstr("the 2 of 3 examples with labels: error 50.00%"));
}

TEST_F(Verdict, PredictSaysThatAModelIsUnfinished) {
  ok("ssvm train classes.txt -o short.h5 --set solver.max_passes=2; ssvm train classes.txt -o whole.h5");
  EXPECT_THAT(run("ssvm predict short.h5 classes.txt").err, AllOf(HasSubstr("unfinished"), HasSubstr("max_passes")));
  EXPECT_THAT(run("ssvm predict whole.h5 classes.txt").err, Not(HasSubstr("unfinished")));
}

}  // namespace
}  // namespace ssvm::test
