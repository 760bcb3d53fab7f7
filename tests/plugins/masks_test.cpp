// Every oracle against brute force, where some scores are huge finite penalties in the place of −∞.
#include <fmt/format.h>

#include <cfloat>
#include <map>

#include "harness/outputs.hpp"
#include "harness/samples.hpp"
#include "harness/trials.hpp"
#include "search/alternatives.hpp"

namespace ssvm::test {
namespace {

/// Random score tables for one example, some of whose entries are masked.
class MaskedScores {
 public:
  MaskedScores(const Problem& problem, std::size_t e, double mask, Random& random) {
    const Layout& layout = problem.features.layout();
    tables_ = {Matrix(problem.examples[e].example->rows.count, layout.input.columns),
               Matrix(problem.examples.inputs().edge.count(e), layout.edge.columns),
               Matrix(layout.constant.rows, layout.constant.columns)};
    for (Matrix& table : tables_) {
      const std::size_t rarity = 3 + random.below(10);
      for (std::size_t r = 0; r < table.rows; ++r) {
        for (std::size_t c = 0; c < table.columns; ++c)
          table(r, c) = random.below(rarity) == 0 ? mask : random.normal();
      }
    }
  }

  ssvm_scores scores() {
    ssvm_scores result{};
    for (std::size_t b = 0; b < tables_.size(); ++b) result.block[b] = {tables_[b].values.data(), tables_[b].stride()};
    return result;
  }

 private:
  std::array<Matrix, 3> tables_;
};

constexpr double ordinary = 1e6;  // no score without a mask is so large

void expect_true_max_marginals(Search& search, const std::vector<States>& outputs, bool is_exact) {
  const Matrix claimed = max_marginals(search);
  Matrix expected(claimed.rows, claimed.columns);
  std::ranges::fill(expected.values, -ordinary);
  for (const States& y : outputs) {
    const double score = search.example().score(y);
    for (std::size_t part = 0; part < y.size(); ++part)
      expected(part, y[part]) = std::max(expected(part, y[part]), score);
  }
  for (std::size_t part = 0; part < claimed.rows; ++part) {
    for (std::size_t state = 0; state < claimed.columns; ++state) {
      const double excess = std::max(claimed(part, state), -ordinary) - expected(part, state);
      ASSERT_LE(is_exact ? std::abs(excess) : excess, 1e-8) << "part " << part << ", state " << state;
    }
  }
}

/// The host finds them by restricting the oracle, with amounts that outweigh the masks.
void expect_true_runners_up(Search& search, const std::vector<States>& outputs) {
  constexpr std::size_t wanted = 4;
  std::vector<double> scores(outputs.size());
  std::ranges::transform(outputs, scores.begin(), [&](const States& y) { return search.example().score(y); });
  std::ranges::sort(scores, std::greater());
  const std::vector<ScoredOutput> listed = best_outputs(search, {}, wanted);
  for (std::size_t k = 0; k < std::min(wanted, scores.size()) && scores[k] > -ordinary; ++k) {
    ASSERT_LT(k, listed.size());
    ASSERT_NEAR(listed[k].score, scores[k], 1e-7) << "place " << k;
  }
}

/// Counts the case, unless the best output's own score has a mask in it, and so has lost its digits anyway.
void expect_best_past_masks(Search& search, const std::vector<States>& outputs, std::size_t& cases) {
  ScoredExample& example = search.example();
  const ssvm_oracle& oracle = example.problem().oracle.oracle();
  const States& winner = *std::ranges::max_element(outputs, {}, [&](const States& y) { return example.score(y); });
  const double best = example.score(winner);
  const auto is_masked = [&](const ssvm_term& term) {
    return std::abs(Table(example.query().scores.block[term.block])(term.row, term.column)) > ordinary;
  };
  if (std::ranges::any_of(example.terms(winner), is_masked)) return;
  ++cases;
  const double bound = search.best();
  const bool is_exact = oracle.guarantee == SSVM_EXACT;
  ASSERT_GE(is_exact ? example.score(search.output()) : bound, best - 1e-8);
  if (is_exact && !example.problem().features.has(SSVM_NO_POTENTIALS)) expect_true_runners_up(search, outputs);
  if (oracle.max_marginals != nullptr) expect_true_max_marginals(search, outputs, is_exact);
}

struct Masks : testing::Test, Scratch {
  std::string data(const std::string& text) { return "data.train=" + write(std::to_string(files++), text); }

  std::vector<std::string> graphs(std::size_t longest, std::size_t labels) {
    const std::string nodes = random_sequences(random, 15, longest, labels);
    return {data(nodes), "data.train_edges=" + write(std::to_string(files++), random_edges(random, nodes))};
  }

  /// Settings for each built-in oracle.
  std::multimap<std::string, std::vector<std::string>> problems() {
    const std::string chains = data(random_sequences(random, 15, 5, 3));
    const std::string treebank = data(random_treebank(random, 15, 5));
    const std::string queries = data(random_sequences(random, 15, 3, 3));
    return {{"cky", {data("(ROOT (S (N (a x)) (b y)))\n(ROOT (S (a x) (N (b y))))\n(ROOT (S (N (a x) (b y))))\n")}},
            {"eisner", {treebank, "features.projective=true"}},
            {"elimination", graphs(6, 3)},
            {"enumerate", graphs(4, 3)},
            {"gotoh", {data(">a\nA--CG\n>b\nAGGC-\n>a\nAC-\n>b\nCCG\n>a\nA---C\n>b\nAGGAC\n")}},
            {"graph-cut", graphs(6, 2)},
            {"graph-cut", graphs(5, 3)},
            {"interleaving", {data(random_sequences(random, 15, 5, 2)), "features.name=ranking"}},
            {"label-sets", {data(random_label_sets(random, 10)), "features.pairs=all"}},
            {"message-passing", graphs(5, 3)},
            {"second-order-viterbi", {chains, "features.name=chain", "features.order=2"}},
            {"semi-markov", {data("a B-X\nb I-X\nc O\n\nb B-Y\na B-X\na O\n"), "features.name=segments"}},
            {"sorting", {queries, "features.name=ranking", "loss.name=swapped-pairs"}},
            {"spanning-tree", {treebank, "features.projective=false"}},
            {"threshold", {data(random_sequences(random, 10, 6, 2)), "features.name=subset"}},
            {"viterbi", {chains, "features.name=chain"}}};
  }

  /// A grid of two labels, in which a node that is off forbids its next neighbours to be on.
  void expect_all_on(std::size_t side, double mask) {
    std::string nodes;
    std::string edges;
    for (std::size_t node = 0; node < side * side; ++node) {
      nodes += fmt::format("{} qid:0 1:1\n", node % 2);
      if ((node + 1) % side != 0) edges += fmt::format("0 {} {}\n", node, node + 1);
      if (node + side < side * side) edges += fmt::format("0 {} {}\n", node, node + side);
    }
    const Plan plan = plan_for({data(nodes), "data.train_edges=" + write("grid", edges), "oracle.name=graph-cut"});
    const Problem problem = plan.trials[0].problem(plan.trials[0].task->train());
    Matrix unary(side * side, 2);
    Matrix pairs(problem.examples[0].shape.edge_count, 4);
    for (std::size_t node = 0; node < unary.rows; ++node) unary(node, 1) = node == 0 ? -0.5 : 1;
    for (std::size_t e = 0; e < pairs.rows; ++e) pairs(e, 1) = mask;
    Search search(problem);
    search.load(0, {{{unary.values.data(), unary.stride()}, {pairs.values.data(), pairs.stride()}}});
    const double best = static_cast<double>(unary.rows) - 1.5;
    EXPECT_EQ(search.best(), best);
    EXPECT_EQ(search.output(), States(unary.rows, 1));
    // The last node can be off by itself, and the first only with all others.
    const Matrix scores = max_marginals(search);
    EXPECT_EQ(scores(unary.rows - 1, 0), best - 1);
    EXPECT_LE(scores(0, 0), 0);
  }

  Random random{4};
  int files = 0;
};

TEST_F(Masks, LeaveEachOracleExactOrItsBoundTrue) {
  const auto all = problems();
  const Registry built_in;
  for (const Plugin& plugin : built_in.plugins())
    EXPECT_TRUE(plugin.oracle == nullptr || all.contains(plugin.name)) << "add a problem for " << plugin.name;
  for (auto [oracle, sets] : all) {
    sets.push_back("oracle.name=" + oracle);
    const Plan plan = plan_for(sets);
    const Problem problem = plan.trials[0].problem(plan.trials[0].task->train());
    Search search(problem);
    std::size_t cases = 0;
    const auto try_example = [&](std::size_t e) {
      search.example().select(e);
      const std::vector<States> outputs = all_outputs(search.example());
      for (const double mask : {-1e12, -1e20, -1e300, -DBL_MAX}) {
        for (int repeat = 0; repeat < 50; ++repeat) {
          MaskedScores masked(problem, e, mask, random);
          search.load(e, masked.scores());
          ASSERT_NO_FATAL_FAILURE(expect_best_past_masks(search, outputs, cases))
              << oracle << ", example " << e << ", mask " << mask;
        }
      }
    };
    for (const std::size_t e : problem.examples.trainable(problem.examples.data().all())) try_example(e);
    EXPECT_GT(cases, 20) << oracle;
  }
}

TEST_F(Masks, OfMinusInfinityOnPairsLeaveTheBoundOfMessagesTrue) {
  std::vector<std::string> sets = graphs(5, 3);
  sets.emplace_back("oracle.name=message-passing");
  const Plan plan = plan_for(sets);
  const Problem problem = plan.trials[0].problem(plan.trials[0].task->train());
  Search search(problem);
  std::size_t cases = 0;
  for (std::size_t repeat = 0; repeat < 1000; ++repeat) {
    const std::size_t e = repeat % problem.examples.size();
    MaskedScores masked(problem, e, forbidden, random);
    search.load(e, masked.scores());
    ASSERT_NO_FATAL_FAILURE(expect_best_past_masks(search, all_outputs(search.example()), cases));
  }
  EXPECT_GT(cases, 100);
}

TEST_F(Masks, OnOnePairLeaveACutExactOnALargeGrid) {
  for (const double mask : {-1e20, -1e300, -DBL_MAX}) {
    SCOPED_TRACE(mask);
    expect_all_on(30, mask);
  }
}

}  // namespace
}  // namespace ssvm::test
