#include "cli/workspace.hpp"

namespace ssvm::test {
namespace {

struct Studies : Workspace {
  Studies() {
    write("s.ini",
          "[objective]\nc = 0.1, 1\nrescaling = margin, slack\n[evaluation]\nfolds = 2\n"
          "[variant words]\ndata.train = sequences.txt\n[variant points]\ndata.train = classes.txt\n");
  }
};

TEST_F(Studies, AFolderPredictsWithItsBestTrial) {
  ok("ssvm run s.ini --out o");
  EXPECT_THAT(run("ssvm predict o classes.txt").err, HasSubstr("--variant, from: points, words"));
  EXPECT_THAT(run("ssvm predict o classes.txt --variant none").err, HasSubstr("its variants: points, words"));
  std::string best;
  for (const nlohmann::json& trial : shown("o")) {
    if (trial["best"] && trial["settings"]["experiment.variant"] == "words") best = trial["model"];
  }
  EXPECT_EQ(ok("ssvm predict o sequences.txt --variant words --scores"),
            ok("ssvm predict o/" + best + " sequences.txt --scores"));
  EXPECT_EQ(shown("o --best").size(), 4);
  EXPECT_EQ(lines_of(ok("ssvm show o --best --format csv")).size(), 3);
}

TEST_F(Studies, EachTypeOfChunkHasItsRow) {
  write("train", "Ann B-PER\nin O\nOslo B-LOC\n");
  write("test", "Ann B-PER\nin O\nOslo B-PER\n");
  ok("ssvm train train -o m.h5 --set data.test=test --set objective.c=100");
  EXPECT_THAT(
      lines_of(ok("ssvm show m.h5 --by-label --format csv")),
      ElementsAre("split,label,precision,recall,f1,count", "test,LOC,0,0,0,0", "test,PER,1,0.5,0.6666666666666666,2"));
  EXPECT_THAT(ok("ssvm show $SOURCE/tests/store/version-1/trials/85dea7c3ad08.h5 --by-label"), HasSubstr("precision"));
}

TEST_F(Studies, ChartsBecomeFilesAndReplaceOnlyTheirOwn) {
  ok("mkdir -p o/figures; echo mine > o/figures/words-c-cv.png; ssvm run s.ini --out o --set data.fraction=0.6,1");
  EXPECT_THAT(ok("ls o/figures"), AllOf(HasSubstr("words-learning.svg"), HasSubstr("points-learning.png")));
  ok("ssvm run s.ini --out o");
  EXPECT_THAT(ok("ls o/figures"),
              AllOf(HasSubstr("words-c-cv-2.png"), HasSubstr("points-c-cv.svg"), Not(HasSubstr("learning"))));
  EXPECT_EQ(read("o/figures/words-c-cv.png"), "mine\n");
}

TEST_F(Studies, ARowIsCalledWhatItsVariantsAreAndSaysIfItsGapIsWide) {
  write("t.ini",
        "[evaluation]\nfolds = 2\n[variant my words margin]\ndata.train = sequences.txt\n"
        "[variant my words slack]\nlike = my words margin\nobjective.rescaling = slack\nsolver.tolerance = 0.3\n"
        "[variant points]\ndata.train = classes.txt\n");
  ok("ssvm run t.ini --out o");
  EXPECT_THAT(ok("ssvm show o --best --format csv"), HasSubstr("\nmy words,"));
  EXPECT_THAT(ok("ssvm show o --best"), testing::ContainsRegex("gap is above 0.001 in my words [(][0-9.]+[)][.]"));
}

TEST_F(Studies, RowsOnOtherDataHaveOtherNames) {
  write("t.ini",
        "[evaluation]\nfolds = 2\n[variant svm margin]\ndata.train = sequences.txt, classes.txt\n"
        "[variant svm slack]\nlike = svm margin\nobjective.rescaling = slack\n"
        "[variant few margin words]\ndata.train = sequences.txt\ndata.limit = 8\n"
        "[variant few slack words]\nlike = few margin words\nobjective.rescaling = slack\n");
  ok("ssvm run t.ini --out o");
  EXPECT_THAT(ok("ssvm show o --best"),
              AllOf(HasSubstr("svm, sequences.txt"), HasSubstr("svm, classes.txt"), HasSubstr("few words")));
}

TEST_F(Studies, ARowWithNoProofIsListedWithTheWideGaps) {
  write("t.ini",
        "[data]\ntrain = classes.txt\n[evaluation]\nfolds = 2\n[variant latent]\nfeatures.hidden = 2\n"
        "[variant words]\ndata.train = sequences.txt\nlearner.name = perceptron\n");
  ok("ssvm run t.ini --out o");
  EXPECT_THAT(ok("ssvm show o --best"), HasSubstr("gap is above 0.001 in latent (none is proven)."));
}

TEST_F(Studies, TheTableSaysWhereAGridIsTooNarrowAndWhereTheRescalingsAreOne) {
  ok("ssvm run s.ini --out o");
  EXPECT_THAT(ok("ssvm show o --best --format markdown"),
              AllOf(HasSubstr("edge of its grid in words, points."), HasSubstr("0 or 1 in points, so")));
  ok("ssvm run s.ini --out o --set objective.c=1 --set objective.rescaling=slack");
  EXPECT_THAT(ok("ssvm show o --best"), AllOf(Not(HasSubstr("edge")), Not(HasSubstr("0 or 1"))));
}

TEST_F(Studies, FitsThatAreCutShortGiveNoVerdict) {
  ok("ssvm run s.ini --out o --set solver.max_passes=2 --set solver.name=n-slack --set objective.c=100");
  EXPECT_THAT(ok("ssvm show o --best"), HasSubstr("wins 0, ties 0, losses 0, 1 with too wide a gap"));
}

}  // namespace
}  // namespace ssvm::test
