#include "cli/workspace.hpp"

namespace ssvm::test {
namespace {

struct Kernels : Workspace {
  /// The program, with the tests' plugins.
  const std::string ssvm = "SSVM_PLUGIN_PATH=$BUILD/fixtures/working ssvm ";
};

TEST_F(Kernels, APlainFunctionGetsTheOptimumOfTheBuiltInKernelUnderBothRescalings) {
  write("e.ini",
        "[data]\ntrain = sequences.txt\n[kernel]\nname = rbf, plain-gaussian\n[objective]\nrescaling = margin, "
        "slack\n[solver]\ntolerance = 1e-7\n[evaluation]\nfolds = 2\n");
  ok(ssvm + "run e.ini --out o");
  std::map<std::string, std::vector<double>> optima;
  for (const nlohmann::json& trial : shown("o")) {
    EXPECT_EQ(trial["status"], "converged");
    optima[trial["settings"]["objective.rescaling"]].push_back(trial["primal"]);
  }
  ASSERT_EQ(optima.size(), 2);
  for (const auto& [rescaling, both] : optima) EXPECT_NEAR(both.at(0) / both.at(1), 1, 2e-7) << rescaling;
}

TEST_F(Kernels, AModelKeepsItsKernelsOptionsAndAsksForThePlugin) {
  const std::string train =
      ssvm + "train classes.txt --set solver.tolerance=1e-10 --set kernel.gamma=0.3 --set objective.c=30 ";
  ok(train + "-o own.h5 --set kernel.name=plain-gaussian --set kernel.height=2");
  ok(train + "-o sum.h5 --set 'kernel.name=rbf + RBF'");
  EXPECT_NEAR(shown("own.h5")[0]["primal"].get<double>() / shown("sum.h5")[0]["primal"].get<double>(), 1, 1e-9);
  EXPECT_EQ(shown("sum.h5")[0]["settings"]["kernel.name"], "rbf + rbf");
  EXPECT_EQ(ok(ssvm + "predict own.h5 sequences.txt"), ok("ssvm predict sum.h5 sequences.txt"));
  EXPECT_THAT(run("ssvm predict own.h5 classes.txt").err, HasSubstr("trained with the kernel plugin 'plain-gaussian'"));
}

TEST_F(Kernels, OneThatKeepsEachRowsNormHasTheOptimumOfTheCosine) {
  write("e.ini", "[data]\ntrain = classes.txt\n[kernel]\nname = cosine, prepared-cosine\n[solver]\ntolerance = 1e-9\n");
  ok(ssvm + "run e.ini --out o");
  EXPECT_NEAR(shown("o")[0]["primal"].get<double>() / shown("o")[1]["primal"].get<double>(), 1, 2e-9);
}

TEST_F(Kernels, OneOfStringsIsTheLinearKernelOfItsFeatures) {
  write("t.csv", "id,word,label\n7,aab,x\n3,abb,y\n9,aaab,x\n4,bb,y\n1,,y\n8,baa,x\n2,ab,x\n");
  write("t.txt", "x 1:2 2:1\ny 1:1 2:2\nx 1:3 2:1\ny 2:2\ny\nx 1:2 2:1\nx 1:1 2:1\n");
  write("later.csv", "word\naaaaaaab\nbbbbbbbbbbbba\n");
  const std::string problem = " --set solver.tolerance=1e-10 --set objective.intercept=regularized";
  EXPECT_THAT(run(ssvm + "train t.csv -o s.h5 --set data.text=word --set kernel.name=shared-letters" + problem).err,
              HasSubstr("sees only data.text, and not 'id'"));
  ok("ssvm train t.txt -o l.h5" + problem);
  EXPECT_NEAR(shown("s.h5")[0]["primal"].get<double>(), shown("l.h5")[0]["primal"].get<double>(), 1e-8);
  EXPECT_THAT(ok(ssvm + "predict s.h5 later.csv"), testing::ContainsRegex("x\n(.*,)?y\n$"));
}

TEST_F(Kernels, StringsAndRowsEachNeedTheirOwnKind) {
  write("t.csv", "word,size,label\nabc,1,x\nbcd,5,y\n");
  const auto error = [&](const std::string& sets) { return run("ssvm train t.csv -o m.h5 --set " + sets).err; };
  EXPECT_THAT(error("kernel.name=subsequence"), HasSubstr("name a table's column of them in data.text"));
  for (const std::string kernel : {"linear", "rbf", "'subsequence + rbf'"})
    EXPECT_THAT(error("data.text=word --set kernel.name=" + kernel), HasSubstr("data.text gives strings"));
  EXPECT_THAT(error("data.text=word --set data.scale=standard"), HasSubstr("as they are"));
  EXPECT_THAT(error("data.text=word --set kernel.decay=2 --set kernel.name=subsequence"), HasSubstr("at most 1"));
  EXPECT_THAT(error("data.text=label"), HasSubstr("the column to predict"));
}

TEST_F(Kernels, OneThatIsIndefiniteOrNotSymmetricFailsItsTrial) {
  write("e.ini", "[data]\ntrain = classes.txt\n[kernel]\nname = sigmoid, lopsided, rbf\n");
  EXPECT_EQ(run(ssvm + "run e.ini --out o").status, 1);
  std::map<std::string, std::string> outcomes;
  for (const nlohmann::json& trial : shown("o"))
    outcomes[trial["settings"]["kernel.name"]] =
        trial.value("status", "") + ": " + (trial["status"] == "failed" ? trial.value("reason", "") : "");
  EXPECT_THAT(outcomes["sigmoid"], HasSubstr("failed: kernel 'sigmoid': it is not positive semi-definite"));
  EXPECT_THAT(outcomes["lopsided"], HasSubstr("failed: kernel 'lopsided': it is not symmetric"));
  EXPECT_EQ(outcomes["rbf"], "converged: ");
}

TEST_F(Kernels, ThoseOfHistogramsRefuseANegativeValueWithItsLine) {
  write("good.txt", "1 1:1 2:2\n2 1:3\n");
  write("bad.txt", "1 1:1 2:2\n# a remark\n2 1:-3\n");
  for (const std::string kernel : {"chi2", "intersection", "rbf + chi2"}) {
    const std::string options = " -o m.h5 --set 'kernel.name=" + kernel + "'";
    EXPECT_THAT(run("ssvm train bad.txt" + options).err, HasSubstr("bad.txt:3: a feature is -3"));
    ok("ssvm train good.txt" + options);
    EXPECT_THAT(run("ssvm predict m.h5 bad.txt").err, HasSubstr("bad.txt:3: a feature is -3"));
    ok("ssvm train bad.txt --set data.scale=minmax" + options);
  }
}

TEST_F(Kernels, TheDefaultGammaOfADistanceIsOneOverItsMean) {
  write("d.txt", "1 1:1 2:2\n2 1:3\n2 2:2\n");
  const auto gamma = [&](const std::string& kernel) {
    ok("ssvm train d.txt -o m.h5 --set kernel.name=" + kernel);
    return shown("m.h5")[0]["settings"]["kernel.gamma"].get<double>();
  };
  EXPECT_NEAR(gamma("laplacian"), 3.0 / (4 + 1 + 5), 1e-15);
  EXPECT_NEAR(gamma("chi2"), 3.0 / (3 + 1 + 5), 1e-15);
}

TEST_F(Kernels, TheCheckTestsSymmetryAndDefiniteness) {
  const std::string check = ssvm + "plugin check e.ini --set kernel.name=";
  EXPECT_THAT(ok(check + "plain-gaussian,laplacian"),
              AllOf(HasSubstr("ok      kernel 'plain-gaussian' is symmetric"),
                    HasSubstr("ok      kernel 'laplacian' is positive semi-definite")));
  EXPECT_THAT(run(check + "sigmoid").out, HasSubstr("FAILED  kernel 'sigmoid' is positive semi-definite"));
  EXPECT_THAT(run(check + "rbf+lopsided").out, HasSubstr("FAILED  kernel 'lopsided' is symmetric"));
}

TEST_F(Kernels, AStudyOfManyIsRankedByTheFigureThatChooses) {
  ok("ssvm run $SOURCE/experiments/small-kernels.ini --out o --set objective.c=1");
  std::vector<double> errors;
  for (const std::string& line :
       lines_of(ok("ssvm show o --best | grep '^ *points' | grep -o 'validated error [0-9.]*'")))
    errors.push_back(std::stod(line.substr(line.rfind(' '))));
  ASSERT_EQ(errors.size(), 15);
  EXPECT_TRUE(std::ranges::is_sorted(errors));
  EXPECT_LT(errors.front(), errors.back());
}

}  // namespace
}  // namespace ssvm::test
