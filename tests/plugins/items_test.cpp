// The structures of items, and graded rankings: their optima, metrics and corner cases.
#include <numeric>

#include "harness/outputs.hpp"
#include "harness/samples.hpp"
#include "harness/trials.hpp"
#include "search/search.hpp"

namespace ssvm::test {
namespace {

using Sparse = std::map<std::array<std::size_t, 3>, double>;  // by block, row of the weights and column

Sparse psi_of(ScoredExample& example, std::size_t e, ConstOutput y) {
  Sparse psi;
  for (const ssvm_term& term : example.terms(y)) {
    if (term.block == SSVM_CONSTANT) {
      psi[{term.block, term.row, term.column}] += term.coefficient;
      continue;
    }
    const RowView row = example.problem().examples.inputs().input.at(e, term.row);
    for (std::size_t k = 0; k < row.size; ++k)
      psi[{term.block, row.column[k], term.column}] += term.coefficient * row.value[k];
  }
  return psi;
}

/// The quadratic programme with every constraint written out, solved by moving weight between pairs of them.
class WholeProgramme {
 public:
  explicit WholeProgramme(const Trial& trial) {
    const Problem problem = trial.problem(trial.task->train());
    ScoredExample example(problem);
    for (const std::size_t e : problem.examples.trainable(problem.examples.data().all())) {
      example.select(e);
      const Sparse truth = psi_of(example, e, example.truth());
      std::vector<Row>& rows = examples_.emplace_back(1, Row{{}, 0, trial.options.cost()});
      for (const States& y : all_outputs(example)) {
        Sparse difference = truth;
        for (const auto& [place, value] : psi_of(example, e, y)) difference[place] -= value;
        Row& row = rows.emplace_back(Row{{}, example.loss(y), 0});
        for (const auto& [place, value] : difference) {
          const std::size_t index = indices_.emplace(place, indices_.size()).first->second;
          if (value != 0) row.normal[index] = value * (trial.method.rescaling == SSVM_SLACK ? row.offset : 1);
        }
      }
    }
    w_.resize(indices_.size());
  }

  double optimum() {
    for (double worst = 1; worst > 1e-6;) {
      worst = 0;
      for (std::vector<Row>& rows : examples_) worst = std::max(worst, step(rows));
    }
    double dual = -std::inner_product(w_.begin(), w_.end(), w_.begin(), 0.0) / 2;
    for (const std::vector<Row>& rows : examples_) {
      for (const Row& row : rows) dual += row.alpha * row.offset;
    }
    return dual;
  }

 private:
  struct Row {
    std::map<std::size_t, double> normal;
    double offset, alpha;
    double violation = 0;
  };

  double step(std::vector<Row>& rows) {
    for (Row& row : rows) {
      row.violation = row.offset;
      for (const auto& [index, value] : row.normal) row.violation -= value * w_[index];
    }
    Row& up = *std::ranges::max_element(rows, {}, &Row::violation);
    Row& down =
        *std::ranges::min_element(rows, {}, [](const Row& row) { return row.alpha > 0 ? row.violation : HUGE_VAL; });
    const double slope = up.violation - down.violation;
    if (slope <= 0) return 0;
    std::map<std::size_t, double> direction = up.normal;
    for (const auto& [index, value] : down.normal) direction[index] -= value;
    double curvature = 0;
    for (const auto& entry : direction) curvature += entry.second * entry.second;
    const double amount = curvature > 0 ? std::min(down.alpha, slope / curvature) : down.alpha;
    up.alpha += amount;
    down.alpha -= amount;
    for (const auto& [index, value] : direction) w_[index] += amount * value;
    return slope;
  }

  std::vector<std::vector<Row>> examples_;
  std::map<Sparse::key_type, std::size_t> indices_;
  std::vector<double> w_;
};

struct Items : testing::Test {
  std::string file(const std::string& key, const std::string& text) const {
    return key + "=" + scratch.write(key, text);
  }

  static void expect_optima(const std::vector<std::string>& structure) {
    std::vector<std::string> sets{"objective.rescaling=margin,slack", "objective.c=0.3", "objective.intercept=none",
                                  "solver.tolerance=1e-7"};
    sets.insert(sets.end(), structure.begin(), structure.end());
    const Plan plan = plan_for(sets);
    for (std::size_t i = 0; i < plan.trials.size(); ++i) {
      const Summary summary = run_trial(plan.trials[i]).record.summary;
      EXPECT_EQ(summary.status, "converged") << plan.describe(i);
      EXPECT_NEAR(summary.primal / WholeProgramme(plan.trials[i]).optimum(), 1, 1e-4) << plan.describe(i);
    }
  }

  const std::string pairs = ">a\nAC-\n>b\nACG\n>a\nA-C\n>b\nGGC\n>a\nCAG\n>b\n-AA\n";
  const std::string chunks = "a B-X\nb I-X\nc O\n\na B-X\nb I-X\n\nb B-Y\na B-X\nc I-X\n";
  const std::string trees = "(ROOT (S (N (a x)) (b y)))\n(ROOT (S (a x) (N (b y))))\n(ROOT (S (N (a z) (b y))))\n";
  Scratch scratch;
  Random random{4};
};

TEST_F(Items, AlignmentsReachTheOptimum) { expect_optima({file("data.train", pairs), "loss.name=missed,f1"}); }
TEST_F(Items, SegmentsReachTheOptimum) {
  expect_optima({file("data.train", chunks), "features.name=segments", "loss.name=hamming,f1"});
}
TEST_F(Items, GrammarsReachTheOptimum) { expect_optima({file("data.train", trees), "loss.name=hamming,f1"}); }
TEST_F(Items, AnOracleNarrowsLabelSets) {
  const std::string sets = file("data.train", "a,b 1:1 2:0.5\nc 1:-1\nb,d 2:1\na,d 1:0.3 2:-1\n");
  expect_optima({sets, "oracle.name=at-most-two"});
  EXPECT_THAT(refusal([&] { plan_for({sets, "oracle.name=at-most-two", "solver.name=coordinate"}); }),
              HasSubstr("needs the solver n-slack, one-slack or frank-wolfe"));
  EXPECT_THAT(refusal([&] { plan_for({file("data.train", "a 1:1\na,b,c 1:2\n"), "oracle.name=at-most-two"}); }),
              AllOf(HasSubstr("data.train:2"), HasSubstr("not an output that oracle 'at-most-two' allows")));
}
TEST_F(Items, SecondOrderChainsReachTheOptimum) {
  expect_optima({file("data.train", random_sequences(random, 5, 4, 3)), "features.name=chain", "features.order=2"});
  expect_optima({file("data.train", chunks), "features.order=2"});
}
TEST_F(Items, LabelledTreesReachTheOptimum) {
  expect_optima(
      {file("data.train",
            "1\ta\t_\tN\t_\t_\t2\tsubj\t_\t_\n2\tb\t_\tV\t_\t_\t0\troot\t_\t_\n3\ta\t_\tN\t_\t_\t2\tobj\t_\t_\n\n"
            "1\tb\t_\tV\t_\t_\t0\troot\t_\t_\n2\ta\t_\tN\t_\t_\t1\tsubj\t_\t_\n"),
       "features.labelled=true"});
}
TEST_F(Items, SubsetsReachTheOptimum) {
  expect_optima(
      {file("data.train", random_sequences(random, 4, 6, 2)), "features.name=subset", "loss.name=hamming,f1"});
}
TEST_F(Items, GradedRankingsReachTheOptimum) {
  expect_optima(
      {file("data.train", "2 qid:1 1:1 2:0.3\n1 qid:1 1:0.2 2:1\n3 qid:1 1:0.4\n1 qid:2 1:1\n2 qid:2 2:0.5\n"),
       "features.name=ranking", "loss.name=swapped-pairs"});
}

TEST_F(Items, TakeAKernelWithNoCodeOfTheirOwn) {
  for (const auto& [text, features] : {std::pair(chunks, "segments"), std::pair(trees, "grammar")}) {
    const Plan plan = plan_for({file("data.train", text), std::string("features.name=") + features,
                                "objective.rescaling=slack", "kernel.name=linear,polynomial", "kernel.degree=1",
                                "kernel.gamma=1", "kernel.coef0=0", "solver.tolerance=1e-7"});
    EXPECT_NEAR(run_trial(plan.trials.at(1)).record.summary.primal / run_trial(plan.trials[0]).record.summary.primal, 1,
                1e-6)
        << features;
  }
}

TEST_F(Items, TheF1SearchIsExactOnHundredsOfItems) {
  constexpr std::size_t items = 600;
  std::string text;
  for (std::size_t line = 0; line < items; ++line) text += fmt::format("{} qid:1 1:1\n", line % 4 == 0 ? 1 : 0);
  const Plan plan =
      plan_for({file("data.train", text), "features.name=subset", "loss.name=f1", "objective.rescaling=margin,slack"});
  for (const Trial& trial : plan.trials) {
    const Problem problem = trial.problem(trial.task->train());
    Search search(problem);
    for (const double spread : {1e-4, 1e-3, 1e-2}) {
      // For given counts, the best output makes the mistakes that lose the least score.
      std::vector<double> scores(items);
      std::array<std::vector<double>, 2> gains;  // of each extra item, and of each missed one
      for (std::size_t line = 0; line < items; ++line) {
        const bool is_true = line % 4 == 0;
        scores[line] = spread * (random.normal() + (is_true ? 2 : -2));
        gains[is_true ? 1 : 0].push_back(is_true ? -scores[line] : scores[line]);
      }
      for (std::vector<double>& own : gains) {
        std::ranges::sort(own, std::greater());
        own.insert(own.begin(), 0);
        std::partial_sum(own.begin(), own.end(), own.begin());
      }
      double expected = 0;
      for (std::size_t extra = 0; extra < gains[0].size(); ++extra) {
        for (std::size_t missed = 0; missed < gains[1].size(); ++missed) {
          const double loss =
              static_cast<double>(extra + missed) / static_cast<double>(2 * (gains[1].size() - 1) + extra - missed);
          const double lead = gains[0][extra] + gains[1][missed];
          expected = std::max(expected, trial.method.rescaling == SSVM_SLACK ? loss * (1 + lead) : loss + lead);
        }
      }
      search.load(0, {{{scores.data(), 1}}});
      const Separation found = search.most_violated({}, 0, 0);
      EXPECT_NEAR(found.violation, expected, 1e-9) << spread;
      EXPECT_NEAR(found.bound, expected, 1e-9) << spread;
    }
  }
}

TEST_F(Items, SwappedPairsAreABinarySvmOnDifferences) {
  std::string documents;
  std::string differences;
  for (int query = 0; query < 3; ++query) {
    // Five documents of each of three grades make 75 pairs.
    std::vector<std::array<double, 3>> seen;
    for (int document = 0; document < 15; ++document) {
      const double grade = 1 + document % 3;
      const std::array row{grade, grade / 2 + random.normal(), random.normal()};
      documents += fmt::format("{} qid:{} 1:{} 2:{}\n", grade, query, row[1], row[2]);
      for (const auto& other : seen) {
        if (other[0] != grade)
          differences += fmt::format("{} 1:{} 2:{}\n", grade > other[0] ? 1 : -1, row[1] - other[1], row[2] - other[2]);
      }
      seen.push_back(row);
    }
  }
  const TrialRecord ranker = train_with({file("data.train", documents), "features.name=ranking",
                                         "loss.name=swapped-pairs", "objective.c=75", "solver.tolerance=1e-8"})
                                 .record;
  const TrialRecord pairwise =
      train_with({file("data.train", differences), "objective.intercept=none", "solver.tolerance=1e-8"}).record;
  EXPECT_NEAR(ranker.summary.primal / pairwise.summary.primal, 1, 1e-7);
  EXPECT_NEAR(ranker.metric("train", "loss"), pairwise.metric("train", "error"), 1e-9);
}

TEST_F(Items, BracketsAreCountedAsEvalbDoesAndASentenceWithNoParseIsFlat) {
  // The full stop is in no span, PRT is ADVP, and the doubled NP counts twice: 3 of 4 are found, and then 0 of 1.
  const TrialResult result =
      train_with({file("data.train", "(TOP (S (NP (N a)) (ADVP (R b)) (. .)))\n"),
                  file("data.test", "(TOP (S (NP (NP (N a))) (PRT (R b) (. .))))\n(TOP (S (V go) (V now)))\n")});
  EXPECT_DOUBLE_EQ(result.record.metric("test", "bracket_f1"), 2.0 * 3 / (5 + 3));
  EXPECT_THAT(result.held_out.at("test").predicted, ElementsAre("(TOP(S(NP*)", "(ADVP*)", "*))", "(TOP*", "*)"));
  EXPECT_THAT(result.record.facts.text("warning"), HasSubstr("no output for 1 of the 2 test examples"));
}

TEST_F(Items, NoSegmentIsCutAndTheErrorIsThatOfTheTags) {
  std::string text = "start U-X\n\nw B-X\n";
  for (int token = 0; token < 40; ++token) text += "w I-X\n";
  text += "end L-X\nout O\n";
  const TrialResult result = train_with({file("data.train", text), file("data.test", "start U-X\n\nstart O\n"),
                                         "features.name=segments", "objective.c=100"});
  EXPECT_EQ(result.record.metric("train", "chunk_f1"), 1);
  EXPECT_THAT(result.held_out.at("test").predicted, ElementsAre("U-X", "U-X"));
  EXPECT_EQ(result.record.metric("test", "error"), 0.5);
}

TEST_F(Items, AnAlignmentIsSpeltWithItsGapsInAnyAlphabet) {
  const std::string text = ">a\nαβγδε\n>b\nαβ-δε\n>a\n-βγδ\n>b\nαβγδ\n";
  const TrialResult result = train_with({file("data.train", text), file("data.test", text), "objective.c=100"});
  EXPECT_THAT(result.held_out.at("test").predicted, ElementsAre("αβγδε", "αβ-δε", "-βγδ", "αβγδ"));
  EXPECT_EQ(result.record.metric("test", "pair_recall"), 1);
}

}  // namespace
}  // namespace ssvm::test
