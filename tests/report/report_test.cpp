#include "harness/harness.hpp"
#include "report/charts.hpp"
#include "report/findings.hpp"
#include "report/heat_maps.hpp"
#include "support/random.hpp"
#include "sweep/selection.hpp"

namespace ssvm::test {
namespace {

const std::vector<MetricKind> kinds{{"error"}};

struct Reporting : testing::Test {
  Reporting() {
    results.sweep = {"study", {"objective.rescaling", "objective.c", "experiment.seed"}};
    folder.begin(results.sweep);
  }

  /// Stores a trial that is wrong on the first `wrong` of the examples, in each of the splits.
  void add(const std::string& rescaling, double c, const std::map<std::string, std::size_t>& wrong,
           std::size_t examples = 100, double seed = 0) {
    TrialResult result;
    TrialRecord& record = result.record;
    record.id = std::to_string(results.trials.size());
    record.settings = {
        {"objective.rescaling", rescaling}, {"objective.c", c}, {"experiment.seed", seed}, {select_key, "error"}};
    record.metric_kinds = kinds;
    for (const auto& [split, count] : wrong) {
      for (std::size_t e = 0; e < examples; ++e) result.held_out[split].ratios.push_back({e < count ? 1.0 : 0.0, 1});
      record.metrics[split] = {{"error", static_cast<double>(count) / static_cast<double>(examples)}};
    }
    save_trial(folder.trial_path(record.id), result);
    results.trials.push_back(record);
  }

  Scratch scratch;
  Folder folder{scratch / "out"};
  Results results;
};

TEST_F(Reporting, EachRescalingIsTakenAtItsOwnBestWithoutTheTestSet) {
  add("margin", 1, {{"cv", 30}, {"test", 1}});
  add("margin", 10, {{"cv", 20}, {"test", 40}});
  add("slack", 0.1, {{"cv", 25}, {"test", 2}});
  add("slack", 1, {{"cv", 10}, {"test", 20}});
  add("slack", 10, {{"cv", 15}, {"test", 3}});
  const Findings findings(results, Study(results, folder));
  EXPECT_THAT(findings.answers,
              ElementsAre(HasSubstr("rescaling=slack c=1, with test error 20.00%"),
                          AllOf(HasSubstr("slack 20.00% at c=1, margin 40.00% at c=10; slack - margin = -20.00 points"),
                                HasSubstr("slack is better"), Not(HasSubstr("optimistic")))));
  EXPECT_THAT(findings.cautions, ElementsAre(HasSubstr("c (10) for rescaling=margin is the largest tried")));
  const Study study(results, folder);
  const Series slack = Charts(study).metric_against_c(study.contests().at(0)).at(0).panels.at(0).series.at(1);
  EXPECT_THAT(slack.y, ElementsAre(25, 10, 15));
  // Of 100 examples with 10 wrong, the standard error is 3 points.
  EXPECT_NEAR(slack.bars.at(1).second, 13, 0.6);
  EXPECT_TRUE(c_by_gamma_maps(contests_of(results).at(0)).empty());
}

TEST_F(Reporting, DifferentLossesAreNotCompared) {
  results.sweep.axes = {"loss.name"};
  for (const std::string loss : {"hamming", "f1"}) {
    add("margin", 1, {{"cv", 10}});
    results.trials.back().settings["loss.name"] = loss;
    results.trials.back().metrics["cv"]["loss"] = loss == "f1" ? 0.3 : 2.0;
  }
  EXPECT_EQ(winners(results).size(), 1);
  for (TrialRecord& trial : results.trials) trial.settings[select_key] = "loss";
  EXPECT_EQ(winners(results).size(), 2);
}

TEST_F(Reporting, SeedsAreAveragedAndNeverTuned) {
  for (const auto& [seed, lucky, steady] : {std::tuple(0, 1, 20), std::tuple(1, 59, 24)}) {
    add("margin", 1, {{"cv", lucky}, {"test", 5}}, 100, seed);
    add("margin", 10, {{"cv", steady}, {"test", 30 + 20 * seed}}, 100, seed);
    add("slack", 1, {{"cv", 25}, {"test", 20 - 10 * seed}}, 100, seed);
  }
  add("slack", 10, {{"cv", 0}, {"test", 0}});  // its other seed is missing
  EXPECT_THAT(winners(results), ElementsAre(&results.trials[1], &results.trials[4]));
  EXPECT_THAT(Findings(results, Study(results, folder)).answers,
              ElementsAre(HasSubstr("(22.00%), as a mean over 2 seeds: rescaling=margin c=10, with test error 40.00%"),
                          HasSubstr("slack 15.00% at c=1, margin 40.00% at c=10; slack - margin = -25.00 points")));
}

TEST_F(Reporting, VariantsAtDifferentSeedsDoNotCompete) {
  for (const int seed : {0, 1}) {
    add("margin", 1, {{"cv", 10 + seed}}, 100, seed);
    results.trials.back().settings[variant_key] = std::to_string(seed);
  }
  EXPECT_EQ(winners(results).size(), 2);
}

TEST_F(Reporting, TheTestSetAloneChoosesNothing) {
  add("margin", 1, {{"test", 1}});
  add("slack", 1, {{"test", 2}});
  EXPECT_TRUE(winners(results).empty());
  EXPECT_THAT(Findings(results, Study(results, folder)).answers,
              ElementsAre(HasSubstr("evaluation.folds or data.validation")));
}

TEST_F(Reporting, WeakEvidenceIsMarked) {
  add("margin", 1, {{"cv", 3}}, 9);
  add("slack", 1, {{"cv", 2}}, 9);
  EXPECT_THAT(Findings(results, Study(results, folder)).answers.back(),
              AllOf(HasSubstr("no interval from only 9 examples"), HasSubstr("optimistic")));
  for (TrialRecord& trial : results.trials) trial.facts["rescalings_coincide"] = 1.0;
  EXPECT_THAT(Findings(results, Study(results, folder)).answers.back(), HasSubstr("the same problem"));
}

TEST(PairedDifference, HasTheWidthThatTheNormalApproximationGives) {
  Random random(1);
  Predictions first;
  Predictions second;
  for (int e = 0; e < 2500; ++e) {
    const double difficulty = 50 * random.normal();  // shared, so pairing removes it
    first.ratios.push_back({difficulty, 1});
    second.ratios.push_back({difficulty + random.normal(), 1});
  }
  const PairedDifference paired = paired_difference({{first}, kinds}, {{second}, kinds}, "error");
  const auto [low, high] = paired.interval.value_or(std::pair(0.0, 0.0));
  EXPECT_NEAR(high - paired.difference, 1.96 / 50, 0.005);
  EXPECT_NEAR(paired.difference - low, 1.96 / 50, 0.005);
}

TEST(Csv, TextThatStartsLikeAFormulaStaysText) {
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell("@SUM(A1,\"x\")"), "\"'@SUM(A1,\"\"x\"\")\"");
  EXPECT_EQ(csv_cell("-LRB-"), "'-LRB-");
  EXPECT_EQ(csv_cell("-1"), "-1");
  EXPECT_EQ(csv_cell("+1"), "+1");
}

TEST_F(Reporting, AStudyHasARowForEachDataSetAndCountsItsOutcomes) {
  results.sweep.axes.emplace_back("data.train");
  for (const auto& [data, slack_wrong] : {std::pair("a_1", 5), std::pair("b", 31), std::pair("c", 60)}) {
    const std::size_t first = results.trials.size();
    add("margin", 1, {{"cv", 10}, {"test", 30}});
    add("margin", 10, {{"cv", 20}, {"test", 0}});
    add("slack", 0.1, {{"cv", 10}, {"test", slack_wrong}});
    for (TrialRecord& trial : std::span(results.trials).subspan(first)) trial.settings["data.train"] = data;
  }
  const Study study(results, folder);
  const PlainTable table = study.table(true);
  EXPECT_THAT(table.header, ElementsAre("data set", "metric", "margin", "slack", "slack - margin"));
  ASSERT_EQ(table.rows.size(), 3);
  EXPECT_THAT(table.rows[0],
              ElementsAre("a_1", "test error", "30.00% (1)", "5.00% (0.1)", testing::StartsWith("-25.00 [-3")));
  EXPECT_EQ(table.notes.at(0), "Slack against margin: wins 1, ties 1, losses 1.");
  EXPECT_THAT(lines_of(render(study.table(false), "csv")).at(3),
              testing::MatchesRegex("c,test error,0.3,1,0.6,0.1,0.3,.*,0,0,1"));
}

TEST_F(Reporting, OnlyAChosenTrialsAdviceIsRepeated) {
  for (const auto& [c, wrong] : {std::pair(1, 50), std::pair(2, 10), std::pair(3, 20)}) {
    add("margin", c, {{"cv", wrong}});
    results.trials.back().facts["warning"] = fmt::format("advice {}", c);
  }
  EXPECT_THAT(Findings(results, Study(results, folder)).cautions, ElementsAre(HasSubstr("advice 2")));
}

TEST_F(Reporting, AComparisonWithNoIntervalIsNoTie) {
  add("margin", 1, {{"cv", 1}, {"test", 1}}, 3);
  add("slack", 1, {{"cv", 1}, {"test", 3}}, 3);
  EXPECT_EQ(Study(results, folder).table(true).notes.at(0),
            "Slack against margin: wins 0, ties 0, losses 0, 1 with too few examples to tell.");
}

TEST(PlainTables, KeepUsersTextAsText) {
  const PlainTable table{{"name", "value"}, {false, true}, {{"[a_b|$x\\y%]", "-1"}, {"=1+1", "2"}}, {false, true}};
  EXPECT_THAT(render(table, "latex"), AllOf(HasSubstr(R"({[}a\_b\textbar{}\$x\textbackslash{}y\%] &)"),
                                            HasSubstr(R"($-$1 \\)"), HasSubstr(R"(\textbf{2})")));
  EXPECT_THAT(render(table, "markdown"), HasSubstr(R"(| [a\_b\|\$x\\y%] |)"));
  EXPECT_THAT(render(table, "csv"), HasSubstr("\n'=1+1,2\n"));
}

TEST_F(Reporting, ARescalingHasOneColourInEveryChart) {
  results.sweep.axes.emplace_back("data.train");
  for (const auto& [data, rescaling] : {std::pair("a", "margin"), std::pair("a", "slack"), std::pair("b", "slack")}) {
    for (const double c : {1, 10}) {
      add(rescaling, c, {{"cv", 10}});
      results.trials.back().settings["data.train"] = data;
    }
  }
  const Study study(results, folder);
  Charts charts(study);
  const Figure both = charts.metric_against_c(study.contests().at(0)).at(0);
  const Figure alone = charts.metric_against_c(study.contests().at(1)).at(0);
  EXPECT_EQ(alone.panels[0].series.at(0).group, both.panels[0].series.at(1).group);
  EXPECT_NE(alone.panels[0].series.at(0).group, both.panels[0].series.at(0).group);
  EXPECT_EQ(alone.name, "b-c-cv");
}

TEST(PairedDifferences, RoundingIsNoDifference) {
  const auto run = [](double loss) { return Predictions{.ratios = std::vector<Ratio>(16, {loss, 1})}; };
  const PairedDifference paired =
      paired_difference({{run(0.3), run(0)}, kinds}, {{run(0.1), run(0.2)}, kinds}, "error");
  EXPECT_EQ(paired.difference, 0);
  EXPECT_EQ(paired.interval, std::pair(0.0, 0.0));
}

TEST_F(Reporting, ASideThatStoppedWithAWideGapNeitherWinsNorLoses) {
  add("margin", 1, {{"cv", 40}});
  add("slack", 1, {{"cv", 5}});
  const auto counts = [&] { return Study(results, folder).table(true).notes.at(0); };
  const std::string undecided = "wins 0, ties 0, losses 0, 1 with too wide a gap";
  for (TrialRecord& side : results.trials) {
    side.summary = {{.primal = 1, .dual = 0.5}, status::stopped};
    EXPECT_THAT(counts(), HasSubstr(undecided));
    EXPECT_THAT(Findings(results, Study(results, folder)).answers.back(), HasSubstr("no verdict"));
    side.summary = {{}, status::uncertified};
    EXPECT_THAT(counts(), HasSubstr(undecided));
    side.summary = {{.primal = 1, .dual = 0.998}, status::stopped};
    EXPECT_THAT(counts(), HasSubstr("wins 1, ties 0, losses 0."));
  }
  results.trials[0].facts["widest_fold_gap"] = 0.3;
  EXPECT_THAT(counts(), HasSubstr(undecided));
}

}  // namespace
}  // namespace ssvm::test
