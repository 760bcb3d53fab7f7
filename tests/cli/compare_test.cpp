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

TEST_F(Compare, ASweepTestsItsLearnersAgainstTheBest) {
  ok("ssvm run e.ini --out o --set learner.name=svm,crf,perceptron --set objective.risk=sum");
  const auto names_all = AllOf(HasSubstr("SVM"), HasSubstr("CRF"), HasSubstr("perceptron"), HasSubstr("Holm"));
  EXPECT_THAT(ok("ssvm show o --best"), names_all);
  EXPECT_THAT(read("o/report.html"), names_all);
  EXPECT_THAT(ok("cat o/figures/*systems.svg"), AllOf(HasSubstr("CRF"), HasSubstr("perceptron")));
  EXPECT_THAT(ok("cat o/figures/*c-cv.svg"), AllOf(HasSubstr("perceptron"), Not(HasSubstr("learner="))));
  EXPECT_THAT(ok("cat o/figures/*c-cv.pdf"), testing::StartsWith("%PDF"));
}

}  // namespace
}  // namespace ssvm::test
