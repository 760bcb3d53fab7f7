// Every oracle, and each way in which the host builds on one, against brute force over w·Ψ and Δ.
#include <set>

#include "harness/outputs.hpp"
#include "harness/samples.hpp"
#include "harness/trials.hpp"
#include "search/alternatives.hpp"
#include "search/likelihood.hpp"

namespace ssvm::test {
namespace {

void expect_alternatives(Search& search, std::vector<States> outputs, Random& random) {
  ScoredExample& example = search.example();
  const auto score_of = [&](const States& y) { return example.score_of_terms(y); };
  if (!example.kind().has_items()) {
    const Matrix marginals = max_marginals(search);
    Matrix expected(marginals.rows, marginals.columns);
    std::ranges::fill(expected.values, forbidden);
    for (const States& y : outputs) {
      const double score = score_of(y);
      for (std::size_t part = 0; part < y.size(); ++part)
        expected(part, y[part]) = std::max(expected(part, y[part]), score);
    }
    for (std::size_t at = 0; at < marginals.rows * marginals.columns; ++at) {
      const auto [part, state] = std::pair(at / marginals.columns, at % marginals.columns);
      ASSERT_THAT(marginals(part, state), testing::DoubleNear(expected(part, state), 1e-9));
    }
  }
  std::vector<Restriction> given;
  for (std::size_t count = random.below(3); count > 0; --count) {
    const std::size_t part = example.kind().has_items() ? Restriction::any_part : random.below(example.task().parts);
    given.push_back({part, static_cast<std::int32_t>(random.below(example.task().states)), count == 1});
    std::erase_if(outputs, [&](const States& y) { return !given.back().is_met_by(y); });
  }
  std::vector<double> scores(outputs.size());
  std::ranges::transform(outputs, scores.begin(), score_of);
  std::ranges::sort(scores, std::greater());
  scores.resize(std::min<std::size_t>(scores.size(), 6));
  std::set<States> distinct;
  for (const auto& [y, score] : best_outputs(search, given, 6)) {
    ASSERT_NEAR(score, scores.at(distinct.size()), 1e-7);
    ASSERT_TRUE(distinct.insert(y).second && std::ranges::count(outputs, y) == 1);
  }
  ASSERT_EQ(distinct.size(), scores.size());
}

void expect_marginals(ScoredExample& example, const std::vector<States>& outputs) {
  Likelihood likelihood(example.problem());
  likelihood.load(example.index(), example.query().scores);
  const Potentials rest = likelihood.marginals();
  for (const States& y : outputs) {
    const double probability = std::exp(example.score_of_terms(y) - likelihood.log_partition());
    for (std::size_t part = 0; part < rest.parts; ++part) rest.unary(part, y[part]) -= probability;
    for (std::size_t e = 0; e < rest.edge_count; ++e)
      rest.pair(e, y[rest.edge(e).from], y[rest.edge(e).to]) -= probability;
  }
  const auto are_zero = testing::Each(testing::DoubleNear(0, 1e-9));
  const auto entries = [](const double* first, std::size_t count) { return std::vector(first, first + count); };
  ASSERT_THAT(entries(rest.unary.data, rest.parts * rest.states), are_zero);
  for (std::size_t e = 0; e < rest.edge_count; ++e)
    ASSERT_THAT(entries(rest.pairs(e).data, rest.states * rest.states), are_zero);
}

void expect_best(Search& search, const std::vector<States>& outputs, Random& random) {
  ScoredExample& example = search.example();
  const Problem& problem = example.problem();
  const double truth = example.score_of_terms(example.task().truth);
  double best_score = -HUGE_VAL;
  double most_violated = 0;
  Violator incumbent;
  for (const States& y : outputs) {
    const double score = example.score_of_terms(y);
    const double loss = example.loss(y);
    const double violation = problem.method.rescaling == SSVM_SLACK ? loss * (1 + score - truth) : loss + score - truth;
    best_score = std::max(best_score, score);
    most_violated = std::max(most_violated, violation);
    if (violation > 0 && random.below(outputs.size()) < 2) incumbent = {loss, violation};
  }
  const double bound = search.best();
  const States y = search.output();
  const Separation found = search.most_violated(incumbent, 0, 0);
  ASSERT_GE(found.bound, most_violated - 1e-9);
  ASSERT_LE(found.violation, most_violated + 1e-9);
  if (problem.oracle.oracle().guarantee != SSVM_EXACT) {
    ASSERT_GE(bound, best_score - 1e-9);
    return;
  }
  ASSERT_NEAR(example.score_of_terms(y), best_score, 1e-9);
  if (problem.oracle.oracle().marginals != nullptr && example.kind().is_factor_graph())
    expect_marginals(example, outputs);
  if (problem.method.kind == Method::Kind::hull) return;
  ASSERT_NEAR(found.violation, most_violated, 1e-9);
  ASSERT_NEAR(found.bound, most_violated, 1e-9);
  if (problem.method.rescaling == SSVM_MARGIN && !problem.features.has(SSVM_NO_POTENTIALS))
    expect_alternatives(search, outputs, random);
}

void expect_brute_force(std::vector<std::string> sets, const std::string& rescalings = "margin,slack") {
  sets.push_back("objective.rescaling=" + rescalings);
  const Plan plan = plan_for(sets);
  Random random(7);
  for (std::size_t i = 0; i < plan.trials.size(); ++i) {
    const Examples& examples = plan.trials[i].task->train();
    const Problem problem = plan.trials[i].problem(examples);
    const Subset usable = examples.trainable(examples.data().all());
    ASSERT_GT(usable.size(), 5);
    Space space(problem.features.layout(), examples.inputs(), usable, {});
    SpaceScratch scratch;
    Search search(problem);
    Vector w = space.zero();
    for (const std::size_t e : usable) {
      search.example().select(e);
      const std::vector<States> outputs = all_outputs(search.example());
      // At 0 all outputs tie.
      for (const double spread : {0.0, 0.03, 0.2, 1.0}) {
        for (double& weight : w) weight = spread * (2 * random.uniform() - 1);
        search.load(e, space.scores(w, e, scratch));
        ASSERT_NO_FATAL_FAILURE(expect_best(search, outputs, random))
            << plan.describe(i) << ", example " << e << ", spread " << spread;
      }
    }
  }
}

struct Oracles : testing::Test {
  std::string data(const std::string& text) const { return "data.train=" + scratch.write("data.txt", text); }
  std::string costs(std::size_t labels) {
    return "loss.file=" + scratch.write("costs.csv", random_costs(random, labels));
  }

  Scratch scratch;
  Random random{1};
};

TEST_F(Oracles, OnChoices) {
  expect_brute_force({data(random_sequences(random, 8, 3, 6)), "features.name=multiclass,signed-multiclass",
                      "loss.name=zero-one,hamming,cost-matrix", costs(6), "oracle.name=enumerate,plain-c"});
  expect_brute_force({data(random_sequences(random, 8, 3, 2)), "features.name=binary"});
  expect_brute_force(
      {case_data("species.txt"), "features.name=taxonomy", "features.tree=" + source_path("tests/cases/tree.txt")});
  expect_brute_force({case_data("targets.txt"), "features.name=regression"}, "margin");
}

TEST_F(Oracles, OnChains) {
  const std::string short_chains = data(random_sequences(random, 25, 6, 3));
  expect_brute_force({short_chains, "features.name=chain", "loss.name=hamming,mean-hamming,cost-matrix", costs(3),
                      "oracle.name=viterbi,enumerate,elimination,plain-chain,message-passing"});
  expect_brute_force({short_chains, "features.name=chain", "loss.name=zero-one", "oracle.name=viterbi,enumerate"});
  expect_brute_force(
      {data(random_sequences(random, 12, 10, 2)), "features.name=chain", "loss.name=hamming,cost-matrix", costs(2)});
}

TEST_F(Oracles, OnSecondOrderChains) {
  const std::string chains = data(random_sequences(random, 25, 6, 3));
  expect_brute_force({chains, "features.name=chain", "features.order=2", "loss.name=hamming,cost-matrix", costs(3)});
  expect_brute_force({data(random_sequences(random, 12, 4, 2)), "features.name=triples", "loss.name=hamming,f1"});
}

TEST_F(Oracles, OnChainsWithMoreLabelsThanAVectorHolds) {
  for (const std::size_t labels : {11, 19, 37}) {
    std::string text;
    for (std::size_t line = 0; line < labels + labels % 2; ++line)
      text += fmt::format("{} qid:{} 1:{}\n", line % labels, line / 2, random.normal());
    expect_brute_force({data(text), "oracle.name=viterbi"});
  }
}

TEST_F(Oracles, OnSubsets) {
  expect_brute_force(
      {data(random_sequences(random, 30, 10, 2)), "features.name=subset", "loss.name=hamming,f1,zero-one"});
}

TEST_F(Oracles, OnMatchings) {
  expect_brute_force({"data.train=" + source_path("examples/scaffold/links.txt"), "features.name=matching",
                      "loss.name=hamming,f1,zero-one,missed"});
}

TEST_F(Oracles, OnAlignments) {
  std::string text;
  for (int pair = 0; pair < 12; ++pair) {
    std::array<std::string, 2> rows{"A", "C"};
    for (std::size_t column = 1 + random.below(3); column > 0; --column) {
      const std::size_t gap = random.below(4);
      for (const std::size_t side : {0, 1})
        rows[side].insert(column % 2 * rows[side].size(), 1, side == gap ? '-' : "ACG"[random.below(3)]);
    }
    text += fmt::format(">a\n{}\n>b\n{}\n", rows[0], rows[1]);
  }
  expect_brute_force({data(text), "loss.name=missed,hamming,f1"});
}

TEST_F(Oracles, OnSegments) {
  std::string text;
  for (int sentence = 0; sentence < 14; ++sentence) {
    for (std::size_t token = 1 + random.below(4); token > 0; --token)
      text += fmt::format("w{} {}\n", random.below(2), std::array{"O", "B-X", "I-X", "I-X", "I-Y"}[random.below(5)]);
    text += '\n';
  }
  expect_brute_force({data(text), "features.name=segments", "loss.name=hamming,f1"});
  // As a chain, the same tags are bound by their scheme.
  expect_brute_force({data(text), "oracle.name=viterbi,enumerate,elimination,plain-chain,message-passing"});
  expect_brute_force({data(text), "data.template=" + scratch.write("template", "*:%x[0,0]\n")});
}

TEST_F(Oracles, OnGrammars) {
  expect_brute_force({data("(ROOT (S (N (a x)) (b y)))\n(ROOT (S (a x) (N (b y))))\n(ROOT (S (N (a x) (b y))))\n(ROOT "
                           "(N (a z) (a x)))\n"
                           "(ROOT (N (N (a x))))\n(ROOT (N (b y)) (S (a x)))\n(ROOT (S (a x) (b z)))\n(ROOT (S (N (a "
                           "y)) (N (b y))))\n"),
                      "loss.name=hamming,f1"});
}

TEST_F(Oracles, OnGradedRankings) {
  expect_brute_force({data(random_sequences(random, 20, 3, 3)), "features.name=ranking", "loss.name=swapped-pairs"});
}

TEST_F(Oracles, OnGraphs) {
  const std::string nodes = random_sequences(random, 30, 6, 3);
  expect_brute_force({data(nodes), "data.train_edges=" + scratch.write("edges.txt", random_edges(random, nodes)),
                      "loss.name=hamming,cost-matrix", costs(3),
                      "oracle.name=elimination,enumerate,message-passing,graph-cut"});
}

TEST_F(Oracles, OnGraphsWhoseEdgesShareWeights) {
  const std::string nodes = random_sequences(random, 15, 5, 3);
  const std::string edges = "data.train_edges=" + scratch.write("edges.txt", random_edges(random, nodes));
  expect_brute_force({data(nodes), edges, "features.edges=symmetric,potts"});
  expect_brute_force({data(nodes), edges, "features.edges=directed,symmetric", "features.antisymmetric=1"});
}

TEST_F(Oracles, CutsAreExactOnTwoLabelsThatAttract) {
  const std::string nodes = random_sequences(random, 40, 9, 2);
  const std::vector<std::string> sets{data(nodes),
                                      "data.train_edges=" + scratch.write("edges.txt", random_edges(random, nodes)),
                                      "oracle.name=graph-cut"};
  expect_brute_force(sets);

  const Plan plan = plan_for({sets[0], sets[1], sets[2], "objective.rescaling=slack"});
  const Examples& examples = plan.trials[0].task->train();
  const Problem problem = plan.trials[0].problem(examples);
  Search search(problem);
  for (const std::size_t e : examples.data().all()) {
    Matrix unary(examples[e].shape.parts, 2);
    Matrix pairs(examples[e].shape.edge_count, 4);
    for (double& score : unary.values) score = 0.3 * random.normal();
    for (std::size_t edge = 0; edge < pairs.rows; ++edge) {
      for (std::size_t c = 0; c < 3; ++c) pairs(edge, c) = 0.3 * random.normal();
      pairs(edge, 3) = pairs(edge, 1) + pairs(edge, 2) - pairs(edge, 0) + random.uniform();
    }
    search.load(e, {{{unary.values.data(), unary.stride()}, {pairs.values.data(), pairs.stride()}}});
    ScoredExample& example = search.example();
    const std::vector<States> outputs = all_outputs(example);
    double worst = 0;
    for (const States& y : outputs)
      worst = std::max(worst, example.loss(y) * (1 + example.score(y) - example.score(example.task().truth)));
    const Separation found = search.most_violated({}, 0, 0);
    EXPECT_NEAR(found.violation, worst, 1e-9);
    EXPECT_NEAR(found.bound, worst, 1e-9);
    ASSERT_NO_FATAL_FAILURE(expect_alternatives(search, outputs, random));
  }
}

TEST_F(Oracles, OnGraphsOfMoreStatesThanAreUnrolled) {
  for (const std::size_t labels : {8, 9}) {
    std::string nodes;
    std::string edges;
    for (std::size_t node = 0; node < 18; ++node) {
      nodes += fmt::format("{} qid:{} 1:{}\n", node % labels, node / 3, random.normal());
      edges += fmt::format("{} {} {}\n", node / 3, node % 3, (node + 1) % 3);
    }
    expect_brute_force(
        {data(nodes), "data.train_edges=" + scratch.write("edges.txt", edges), "oracle.name=elimination"});
  }
}

TEST_F(Oracles, OnDenseGraphsWhoseStrongNodesLeaveDeadEnds) {
  constexpr std::size_t size = 6;
  std::string nodes;
  std::string edges;
  for (std::size_t node = 0; node < 8 * size; ++node) {
    const double strength = std::pow(5, random.below(4));
    nodes += fmt::format("{} qid:{} 1:{}\n", node % 4, node / size, strength * random.normal());
    for (std::size_t other = 0; other < node % size; ++other) {
      const bool leads = random.below(2) == 0;
      edges += fmt::format("{} {} {}\n", node / size, leads ? node % size : other, leads ? other : node % size);
    }
  }
  expect_brute_force({data(nodes), "data.train_edges=" + scratch.write("edges.txt", edges), "oracle.name=elimination"});
}

TEST_F(Oracles, ADenseGraphWhosePairsAreAllForbiddenHasNoOutput) {
  constexpr std::size_t size = 6;
  constexpr std::size_t states = 4;
  std::string nodes;
  std::string edges;
  for (std::size_t node = 0; node < size; ++node) {
    nodes += fmt::format("{} qid:0 1:1\n", node % states);
    for (std::size_t other = 0; other < node; ++other) edges += fmt::format("0 {} {}\n", other, node);
  }
  const Plan plan =
      plan_for({data(nodes), "data.train_edges=" + scratch.write("edges.txt", edges), "oracle.name=elimination"});
  const Problem problem = plan.trials[0].problem(plan.trials[0].task->train());
  Matrix unary(size, states);
  Matrix pairs(size * (size - 1) / 2, states * states);
  std::ranges::fill(pairs.values, forbidden);
  ssvm_scores scores{};
  scores.block[SSVM_INPUT] = {unary.values.data(), unary.stride()};
  scores.block[SSVM_EDGE] = {pairs.values.data(), pairs.stride()};
  Search search(problem);
  search.load(0, scores);
  EXPECT_FALSE(search.best_if_any());
}

TEST_F(Oracles, OnLabelSets) {
  const std::string sets = data(random_label_sets(random, 20));
  expect_brute_force({sets, "features.pairs=none,all", "loss.name=hamming,zero-one,f1",
                      "oracle.name=label-sets,enumerate,margin-only"});
  expect_brute_force({sets, "features.pairs=all", "oracle.name=elimination,message-passing,graph-cut"});
  std::string many;
  for (int line = 0; line < 8; ++line) many += fmt::format("{},{},8 1:{}\n", line, random.below(8), random.normal());
  expect_brute_force({data(many), "features.pairs=all", "loss.name=f1"});
}

TEST_F(Oracles, OnDependencyTrees) {
  expect_brute_force({data(random_treebank(random, 40, 5)), "features.projective=false,true"});
  std::string labelled = random_treebank(random, 20, 4);
  for (std::size_t at = labelled.find("dep"); at != std::string::npos; at = labelled.find("dep", at + 1))
    labelled[at] = "abc"[random.below(3)];
  expect_brute_force({data(labelled), "features.labelled=true", "features.projective=false,true"});
}

TEST_F(Oracles, OnRankings) {
  expect_brute_force({data(random_sequences(random, 60, 7, 2)), "features.name=ranking,pointwise-ranking"});
}

TEST_F(Oracles, TreesAreAsManyAsTheFormulasSay) {
  std::string sentence;
  for (int word = 1; word <= 5; ++word) sentence += fmt::format("{}\tw\t_\tT\t_\t_\t{}\tdep\t_\t_\n", word, word - 1);
  const Plan plan = plan_for({data(sentence), "features.projective=false,true"});
  std::vector<std::size_t> counts;
  for (const Trial& trial : plan.trials) {
    const Problem problem = trial.problem(trial.task->train());
    ScoredExample example(problem);
    example.select(0);
    counts.push_back(all_outputs(example).size());
  }
  EXPECT_THAT(counts, ElementsAre(625, 143));  // n^(n − 1), and C(3n − 2, n − 1)/n
}

}  // namespace
}  // namespace ssvm::test
