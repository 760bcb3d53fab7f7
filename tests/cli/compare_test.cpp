#include <fmt/format.h>

#include "cli/workspace.hpp"

namespace ssvm::test {
namespace {

struct Compare : Workspace {
  nlohmann::json compared(const std::string& words) const {
    return nlohmann::json::parse(ok("ssvm compare --format json " + words));
  }
};

TEST_F(Compare, AModelItsFolderAndItsPredictionsAreOneSystem) {
  ok("ssvm run e.ini --out o; ssvm predict o classes.txt > same; sed 's/.*/1.0/' same > constant");
  const nlohmann::json rows = compared("classes.txt o same constant --metric macro_f1");
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0]["difference"], 0);
  EXPECT_EQ(rows[0]["p"], 1);
  EXPECT_LT(rows[1]["high"], 0);
  EXPECT_LT(rows[1]["p"], 0.05);
  EXPECT_EQ(rows[1]["metric"], "macro_f1");
  EXPECT_NEAR(compared("classes.txt same constant --metric macro_f1")[0]["difference"], rows[1]["difference"], 1e-12);
  EXPECT_THAT(ok("ssvm compare classes.txt o constant"), AllOf(HasSubstr("error"), HasSubstr("worse")));
}

TEST_F(Compare, TagsComeAloneOrInTheLastColumn) {
  ok(R"(for i in $(seq 12); do printf 'New B-X\nYork I-X\n# O\n\n'; done > gold
        sed '2s/I-X/B-X/' gold > one-split; cut -d' ' -f2 gold | sed 's/$/\r/' > bare)");
  const nlohmann::json row = compared("gold bare one-split")[0];
  EXPECT_EQ(row["metric"], "chunk_f1");
  EXPECT_NEAR(row["difference"], 22.0 / 25 - 1, 1e-12);
}

TEST_F(Compare, NumbersSetsAndTreesHaveTheirMetrics) {
  ok(R"(printf '0.5 1:1\n1.5 1:2\n2 1:3\n' > numbers; printf '0.5\n1.5\n2\n' > a; printf '3.5\n5.5\n2\n' > b
        printf 'x,y 1:1\ny 1:2\n' > sets; printf 'y,x\ny\n' > c; printf '\ny\n' > d
        printf '1\ta\t_\tN\t_\t_\t2\tobj\t_\t_\n2\tb\t_\tV\t_\t_\t0\troot\t_\t_\n\n' > tree; sed s/obj/iobj/ tree > e)");
  EXPECT_NEAR(compared("numbers a b")[0]["difference"], std::sqrt(25.0 / 3), 1e-12);
  EXPECT_EQ(compared("sets c d --metric micro_f1")[0]["difference"], -0.5);
  EXPECT_EQ(compared("tree tree e --set features.labelled=true")[0]["difference"], -0.5);
  EXPECT_EQ(compared("tree tree e")[0]["difference"], 0);
}

TEST_F(Compare, AFileOfTheWrongLengthOrAnUnknownMetricIsRefused) {
  ok("cut -d' ' -f1 classes.txt > all; sed 1d all > short");
  const Outcome outcome = run("ssvm compare classes.txt all short");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("short has [0-9]+ predictions, and the data has"));
  EXPECT_THAT(run("ssvm compare classes.txt all all --metric uas").err,
              HasSubstr("must be one that all the systems have: error"));
}

TEST_F(Compare, WhatPredictWritesCanBeCompared) {
  write("t.csv", "x,y\n1,a\n2,\n3,b\n4,b\n");
  write("t.jsonl", R"({"tokens": ["Ada", "left"], "tags": ["B-PER", "O"]})"
                   "\n");
  write("t.conllu",
        "1-2\tim\t_\t_\t_\t_\t_\t_\t_\t_\n1\ti\t_\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\tm\t_\tAUX\t_\t_\t0\troot\t_\t_\n\n");
  for (const std::string file : {"t.csv", "t.jsonl", "t.conllu --set features.name=chain"}) {
    const std::string data = file.substr(0, file.find(' '));
    ok(fmt::format("ssvm train -o m.h5 {}; ssvm predict m.h5 {} > predicted", file, data));
    EXPECT_EQ(compared(data + " m.h5 predicted")[0]["difference"], 0) << file;
  }
  EXPECT_EQ(compared("t.conllu m.h5 t.conllu")[0]["value"], 0);
}

TEST_F(Compare, OtherTasksLossesAndCodingsAreNoticed) {
  write("t.csv", "x,u,y\n1,p,a\n2,q,a\n3,p,b\n4,q,b\n");
  ok("ssvm train t.csv -o y.h5; ssvm train t.csv -o u.h5 --set data.label=u; printf 'a\\na\\nB\\nB\\n' > coded");
  EXPECT_THAT(run("ssvm compare t.csv y.h5 u.h5").err, HasSubstr("predict different labels"));
  EXPECT_THAT(run("ssvm compare t.csv y.h5 coded").err, HasSubstr("2 of its 4 predictions are no label of the data"));
  ok("ssvm train sequences.txt -o a.h5; ssvm train sequences.txt -o b.h5 --set loss.name=mean-hamming");
  EXPECT_EQ(run("ssvm compare sequences.txt a.h5 b.h5 --metric loss").status, 2);
}

TEST_F(Compare, ASweepTestsItsLearnersAgainstTheBest) {
  ok("ssvm run e.ini --out o --set learner.name=svm,crf,perceptron --set objective.risk=sum");
  const auto names_all = AllOf(HasSubstr("SVM"), HasSubstr("CRF"), HasSubstr("perceptron"), HasSubstr("Holm"));
  EXPECT_THAT(ok("ssvm show o --best"), names_all);
  EXPECT_THAT(read("o/report.html"), names_all);
  EXPECT_THAT(ok("cat o/figures/*systems.svg"), AllOf(HasSubstr("CRF"), HasSubstr("perceptron")));
  EXPECT_THAT(ok("cat o/figures/*c-cv.svg"), AllOf(HasSubstr("perceptron"), Not(HasSubstr("learner="))));
  EXPECT_THAT(ok("cat o/figures/*c-cv.pdf"), testing::StartsWith("%PDF"));
}

TEST_F(Compare, ASweepOfSolversDrawsEachAgainstCallsAndTime) {
  ok("ssvm run e.ini --out o --set solver.name=n-slack,frank-wolfe --set evaluation.trace=true --set "
     "solver.tolerance=0.01 "
     "--set data.test=classes.txt --set objective.risk=sum --set objective.c=1");
  const auto names_both = AllOf(HasSubstr("n-slack"), HasSubstr("frank-wolfe"));
  EXPECT_THAT(ok("cat o/figures/*convergence.svg"), AllOf(names_both, HasSubstr("proven")));
  EXPECT_THAT(ok("cat o/figures/*convergence-calls.svg"), AllOf(names_both, HasSubstr("oracle calls")));
  EXPECT_THAT(ok("cat o/figures/*trace-test.svg"), AllOf(names_both, HasSubstr("seconds")));
  EXPECT_THAT(ok("cat o/figures/*trace-test-calls.svg"), names_both);
}

TEST_F(Compare, HiddenStatesStandBesideTheirLabels) {
  ok("ssvm train sequences.txt -o h.h5 --set features.name=chain --set features.hidden=2");
  EXPECT_EQ(ok("ssvm predict h.h5 sequences.txt --hidden | cut -d, -f2 | sort -u"), "0\n1\nhidden\n");
  EXPECT_EQ(ok("ssvm predict h.h5 sequences.txt --hidden | cut -d, -f1 | tail -n +2"),
            ok("ssvm predict h.h5 sequences.txt"));
}

}  // namespace
}  // namespace ssvm::test
