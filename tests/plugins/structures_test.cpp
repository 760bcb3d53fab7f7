// The definitions of the structures, and the corners of real files.
#include <algorithm>
#include <numeric>

#include "harness/samples.hpp"
#include "harness/trials.hpp"
#include "search/search.hpp"

namespace ssvm::test {
namespace {

struct Structures : testing::Test {
  std::string file(const std::string& key, const std::string& text) const {
    return key + "=" + scratch.write(key, text);
  }

  Scratch scratch;
  Random random{2};
};

TEST_F(Structures, TheRankingSearchMatchesAllPermutations) {
  const Plan plan = plan_for({file("data.train", random_sequences(random, 30, 6, 3)), "features.name=ranking",
                              "objective.rescaling=margin,slack"});
  for (const Trial& trial : plan.trials) {
    const Examples& examples = trial.task->train();
    const Problem problem = trial.problem(examples);
    Search search(problem);
    for (const std::size_t e : examples.trainable(examples.data().all())) {
      const Example& x = *examples[e].example;
      std::vector<double> scores(x.lines);
      for (double& score : scores) score = 0.4 * random.normal();
      const auto relevant =
          static_cast<double>(std::count_if(x.targets, x.targets + x.lines, [](double grade) { return grade > 0; }));
      std::vector<std::size_t> order(x.lines);
      std::iota(order.begin(), order.end(), 0);
      double expected = 0;
      do {
        double found = 0;
        double loss = 1;
        double lead = 0;
        for (std::size_t rank = 0; rank < order.size(); ++rank) {
          if (x.targets[order[rank]] == 0) continue;
          loss -= ++found / static_cast<double>(rank + 1) / relevant;
          for (const std::size_t above : std::span(order).first(rank)) {
            if (x.targets[above] == 0)
              lead -=
                  2 * (scores[order[rank]] - scores[above]) / (relevant * (static_cast<double>(x.lines) - relevant));
          }
        }
        expected = std::max(expected, trial.method.rescaling == SSVM_SLACK ? loss * (1 + lead) : loss + lead);
      } while (std::ranges::next_permutation(order).found);
      search.load(e, {{{scores.data(), 1}}});
      ASSERT_NEAR(search.most_violated({}, 0, 0).violation, expected, 1e-9);
    }
  }
}

TEST_F(Structures, AQueryWithNoRelevantDocumentCountsAsZeroAndIsReported) {
  const Plan plan = plan_for({file("data.train", "1 qid:1 1:1\n0 qid:1 1:0\n0 qid:2 1:1\n2 qid:3 1:5\n"),
                              file("data.test", "0 qid:1 1:3\n1 qid:1 1:2\n2 qid:1 1:1\n0 qid:2 1:1\n0 qid:3 1:1\n"),
                              "features.name=ranking"});
  EXPECT_THAT(texts_of(plan.notes), testing::Contains(AllOf(HasSubstr("data.test:4"), HasSubstr("no relevant document"),
                                                            HasSubstr("2 times"))));
  EXPECT_NEAR(run_trial(plan.trials[0]).record.metric("test", "map"), (1.0 / 2 + 2.0 / 3) / 2 / 3, 1e-12);
}

TEST_F(Structures, ThePointwiseBaselineIsTheBinarySvm) {
  const std::string data = file("data.train", random_sequences(random, 12, 5, 2));
  const auto optimum = [&](const std::string& features) {
    return train_with({data, "features.name=" + features, "solver.tolerance=1e-8"}).record.summary.primal;
  };
  EXPECT_NEAR(optimum("pointwise-ranking"), optimum("binary"), 1e-5);
}

TEST_F(Structures, AWeightedPointwiseBaselineIsTheClassWeightedBinarySvm) {
  const std::string data = file("data.train", random_sequences(random, 12, 5, 2));
  const auto optimum = [&](const std::string& features, const std::string& weight) {
    return train_with({data, "features.name=" + features, weight, "solver.tolerance=1e-8"}).record.summary.primal;
  };
  EXPECT_NEAR(optimum("pointwise-ranking", "features.relevant_weight=3"),
              optimum("binary", "objective.class_weight=1:3"), 1e-5);
}

TEST_F(Structures, ChunksAreCountedAsConllevalDoes) {
  // Each word gives away its training tag, so the predictions are B-NP I-NP O I-VP B-NP B-NP.
  const TrialResult result =
      train_with({"features.scheme=none", file("data.train", "a B-NP\nb I-NP\n\nc O\n\nd I-VP\n\na B-NP\n"),
                  file("data.template", "U:%x[0,0]\nB\n"), "objective.c=100",
                  file("data.test", "a B-NP\nb I-NP\n\nc B-LST\n\nd B-VP\n\na B-NP\na I-NP\n")});
  ASSERT_THAT(result.held_out.at("test").predicted, ElementsAre("B-NP", "I-NP", "O", "I-VP", "B-NP", "B-NP"));
  EXPECT_DOUBLE_EQ(result.record.metric("test", "chunk_f1"), 2.0 * 2 / (4 + 4));
  EXPECT_EQ(result.record.metric("test", "chunk_precision"), 0.5);
  EXPECT_EQ(result.record.metric("test", "chunk_recall"), 0.5);
  EXPECT_EQ(result.record.settings.text("evaluation.select"), "chunk_f1");
}

TEST_F(Structures, APluginThatSpellsTagsGetsTheirMetrics) {
  const TrialResult result =
      train_with({"features.name=triples", file("data.train", "a B-NP\nb I-NP\n\nc O\n\na B-NP\n"), "objective.c=100",
                  file("data.test", "a B-NP\nb I-NP\n\nc B-NP\n")});
  ASSERT_THAT(result.held_out.at("test").predicted, ElementsAre("B-NP", "I-NP", "O"));
  EXPECT_DOUBLE_EQ(result.record.metric("test", "chunk_f1"), 2.0 / 3);
  EXPECT_EQ(result.record.settings.text("evaluation.select"), "chunk_f1");
}

TEST_F(Structures, LabelSetsMayBeEmptyAndAnUnseenLabelIsMissed) {
  const TrialResult result = train_with({file("data.train", "a,b 1:1\n 2:1\nb 3:1\n"),
                                         file("data.test", "b,a,new 1:1\n2:1\n"), "loss.name=f1", "objective.c=100"});
  EXPECT_THAT(result.held_out.at("test").predicted, ElementsAre("a,b", ""));
  EXPECT_DOUBLE_EQ(result.record.metric("test", "loss"), (1.0 / 5 + 0) / 2);
}

TEST_F(Structures, AClassSeenOnlyInTestingCostsItsTreeDistance) {
  const TrialResult result =
      train_with({file("data.train", "owl 1:1\noak 2:1\n"), file("data.test", "hen 1:1\n"), "features.name=taxonomy",
                  "features.tree=" + source_path("tests/cases/tree.txt")});
  EXPECT_EQ(result.record.metric("test", "loss"), 1);
  EXPECT_EQ(result.record.metric("test", "error"), 1);
}

TEST_F(Structures, BadSideFilesAreRefusedWithTheLine) {
  const std::string classes = file("data.train", "a 1:1\nb 1:2\nc 1:3\n");
  const auto tree = [&](const std::string& text) {
    return refusal([&] { plan_for({classes, "features.name=taxonomy", file("features.tree", text)}); });
  };
  EXPECT_THAT(tree("r a\na b\n# note\nb r\n"), AllOf(HasSubstr("features.tree:4"), HasSubstr("cycle")));
  EXPECT_THAT(tree("r a\nr b\na c\nb c\n"), AllOf(HasSubstr("features.tree:4"), HasSubstr("already has the parent")));
  EXPECT_THAT(tree("r a\nr b\n"), AllOf(HasSubstr("data.train:3"), HasSubstr("'c' is not in the taxonomy")));
  const auto costs = [&](const std::string& text) {
    return refusal([&] { plan_for({classes, "loss.name=cost-matrix", file("loss.file", text)}); });
  };
  EXPECT_THAT(costs(",a,b,c\na,0,1,1\nb,1,0,-1\n"), AllOf(HasSubstr("loss.file:3"), HasSubstr("'-1'")));
  EXPECT_THAT(costs(",a,b,c\na,1,1,1\n"), AllOf(HasSubstr("loss.file:2"), HasSubstr("must cost 0")));
  EXPECT_THAT(costs(",a,b,c\na,0,1,1\nb,1,0,1\n"), HasSubstr("no cost for the true label 'c'"));
  const std::string nodes = file("data.train", "a qid:7 1:1\nb qid:7 1:2\n");
  const auto edges = [&](const std::string& text) {
    return refusal([&] { plan_for({nodes, file("data.train_edges", text)}); });
  };
  EXPECT_THAT(edges("7 0 1\n7 0 2\n"), AllOf(HasSubstr("train_edges:2"), HasSubstr("no node 2")));
  EXPECT_THAT(edges("8 0 1\n"), AllOf(HasSubstr("train_edges:1"), HasSubstr("qid '8'")));
}

TEST_F(Structures, AGraphWithNoEdgesIsItsNodesAlone) {
  const auto optimum = [&](std::vector<std::string> sets) {
    sets.insert(sets.end(), {case_data("nodes.txt"), "solver.tolerance=1e-7"});
    return train_with(sets).record.summary.primal;
  };
  EXPECT_NEAR(optimum({file("data.train_edges", "")}), optimum({"features.name=multiclass"}), 1e-4);
}

TEST_F(Structures, CrossingGoldTreesTrainUnderEisner) {
  const Plan plan = plan_for({file("data.train", random_treebank(random, 15, 6)), "features.projective=true",
                              "objective.rescaling=margin,slack"});
  EXPECT_THAT(texts_of(plan.notes), testing::Contains(HasSubstr("crossing arcs")));
  for (const Trial& trial : plan.trials) {
    EXPECT_EQ(trial.settings.text("oracle.name"), "eisner");
    EXPECT_EQ(run_trial(trial).record.summary.status, "converged");
  }
  EXPECT_THAT(refusal([&] {
                plan_for({file("data.train", "1\ta\t_\tT\t_\t_\t0\troot\t_\t_\n2\tb\t_\tT\t_\t_\t2\tdep\t_\t_\n")});
              }),
              AllOf(HasSubstr("data.train:2"), HasSubstr("not form a tree")));
}

TEST_F(Structures, EveryStructureTakesAKernelWithNoCodeOfItsOwn) {
  const std::string nodes = random_sequences(random, 8, 4, 3);
  const std::vector<std::vector<std::string>> structures{
      {case_data("species.txt"), "features.name=taxonomy", "features.tree=" + source_path("tests/cases/tree.txt")},
      {case_data("label-sets.txt"), "features.pairs=all", "loss.name=f1"},
      {"data.train=" + scratch.write("nodes", nodes), file("data.train_edges", random_edges(random, nodes))},
      {"data.train=" + scratch.write("trees", random_treebank(random, 8, 4))},
      {"data.train=" + scratch.write("queries", nodes), "features.name=ranking"}};
  for (const std::vector<std::string>& structure : structures) {
    // This polynomial is the linear kernel, by another road.
    std::vector<std::string> sets{"objective.rescaling=margin,slack",
                                  "kernel.name=linear,polynomial,rbf",
                                  "kernel.degree=1",
                                  "kernel.gamma=1",
                                  "kernel.coef0=0",
                                  "objective.c=0.3",
                                  "solver.tolerance=1e-6"};
    sets.insert(sets.begin(), structure.begin(), structure.end());
    std::vector<double> optima;
    for (const Trial& trial : plan_for(sets).trials) {
      const Summary summary = run_trial(trial).record.summary;
      EXPECT_EQ(summary.status, "converged") << sets[0] << summary.reason;
      optima.push_back(summary.primal);
    }
    for (const std::size_t linear : {0, 3})
      EXPECT_NEAR(optima.at(linear + 1), optima[linear], 1e-5 * optima[linear]) << sets[0];
  }
}

TEST_F(Structures, AnApproximateOracleIsUncertified) {
  const Summary summary = train_with({case_data("sequences.txt"), "oracle.name=greedy"}).record.summary;
  EXPECT_EQ(summary.status, "uncertified");
  EXPECT_TRUE(std::isnan(summary.primal) && std::isnan(summary.gap()));
}

TEST_F(Structures, AnUpperBoundKeepsATrueGap) {
  const std::vector<std::string> problem{case_data("label-sets.txt"), "loss.name=f1", "objective.rescaling=slack",
                                         "solver.tolerance=1e-6"};
  const Summary exact = train_with(problem).record.summary;
  for (const std::string solver : {"n-slack", "one-slack"}) {
    std::vector<std::string> sets = problem;
    sets.insert(sets.end(), {"oracle.name=margin-only", "solver.name=" + solver});
    const Summary bounded = train_with(sets).record.summary;
    EXPECT_EQ(bounded.status, "stopped");
    EXPECT_THAT(bounded.reason, HasSubstr("cannot close the gap"));
    EXPECT_GE(bounded.primal, exact.dual);
    EXPECT_LE(bounded.dual, exact.primal);
  }
}

TEST_F(Structures, AutoSaysWhenItTakesAnApproximateOracle) {
  std::string nodes;
  std::string clique;
  for (int node = 0; node < 30; ++node) {
    nodes += fmt::format("{} qid:1 1:1\n", node % 3);
    for (int other = 0; other < node; ++other) clique += fmt::format("1 {} {}\n", other, node);
  }
  const Plan plan = plan_for({file("data.train", nodes), file("data.train_edges", clique)});
  EXPECT_THAT(texts_of(plan.notes), testing::Contains(AllOf(HasSubstr("message-passing"), HasSubstr("approximate"))));
}

}  // namespace
}  // namespace ssvm::test
