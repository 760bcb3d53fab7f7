#include "harness/trials.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace ssvm::test {
namespace {

using Sets = std::vector<std::string>;

/// Nineteen labels fill two tiles and part of a third. Some are mostly on, and some rows are empty.
std::string label_sets() {
  Random random(6);
  std::string text;
  for (int row = 0; row < 80; ++row) {
    const std::array x{random.normal(), random.normal(), random.normal()};
    std::string set = "l0";
    for (std::size_t label = 1; label < 19; ++label) {
      if (x[label % 3] + random.normal() > 0.2 * static_cast<double>(label) - 1) set += fmt::format(",l{}", label);
    }
    text += set + (row % 20 == 0 ? "\n" : fmt::format(" 1:{} 2:{} 3:{}\n", x[0], x[1], x[2]));
  }
  return text;
}

std::string targets(int rows, double shift) {
  Random random(7);
  std::string text;
  for (int row = 0; row < rows; ++row) {
    const double x = random.normal();
    text += fmt::format("{} 1:{} 2:{}\n", 1000 + x + random.normal(), x + shift, random.normal());
  }
  return text;
}

TrialResult train_on(const std::string& text, Sets sets) {
  const Scratch scratch;
  sets.push_back("data.train=" + scratch.write("data", text));
  return train_with(sets);
}

std::string solver_for(const std::string& text, Sets sets = {}) {
  return trial_on(text, std::move(sets)).settings.text("solver.name");
}

void expect_same_model(const std::string& text, const std::string& solver, Sets sets) {
  sets.emplace_back("solver.tolerance=1e-6");
  sets.emplace_back("solver.name=coordinate");
  const TrialResult ours = train_on(text, sets);
  sets.back() = "solver.name=" + solver;
  const TrialResult other = train_on(text, sets);
  ASSERT_EQ(ours.record.summary.status, "converged") << ours.record.summary.reason;
  EXPECT_LE(ours.record.summary.dual, other.record.summary.primal);
  EXPECT_GE(ours.record.summary.primal, other.record.summary.dual);
  // Each w is within √(2 · gap) of the optimum.
  const auto near = testing::DoubleNear(2 * std::sqrt(2e-6 * ours.record.summary.primal));
  EXPECT_THAT(model_of(ours).weights.input.values, testing::Pointwise(near, model_of(other).weights.input.values));
  EXPECT_THAT(model_of(ours).weights.intercept.values,
              testing::Pointwise(near, model_of(other).weights.intercept.values));
}

TEST(Coordinate, LearnsTheLabelSetsThatTheOracleDoes) {
  expect_same_model(label_sets(), "n-slack", {"objective.c=0.1"});
  expect_same_model(label_sets(), "n-slack", {"objective.intercept=none", "loss.name=mean-hamming"});
}

TEST(Coordinate, LearnsTheFreeInterceptThatSmoDoes) { expect_same_model(targets(300, 2), "smo", {}); }

TEST(Coordinate, BalancesAFreeInterceptOnRowsThatTieAtAKink) {
  std::string text;
  for (int row = 0; row < 200; ++row) text += row < 5 ? "10 1:1\n" : "1 1:0\n";
  for (const std::string task : {"regression", "binary"})
    expect_same_model(text, "smo", {"objective.intercept=free", "features.name=" + task});
}

TEST(Coordinate, GivesTheSameBitsOnAnyNumberOfThreads) {
  std::vector<Vector> weights;
  for (const std::size_t threads : {1, 3})
    with_threads(threads, [&] { weights.push_back(model_of(train_on(label_sets(), {})).weights.input.values); });
  EXPECT_EQ(weights[0], weights[1]);
}

/// The same lines, each with so many features of its own.
std::string widened(const std::string& text, int features) {
  std::string wide;
  int last = 10;
  for (const std::string& line : split(text, '\n')) {
    if (line.empty()) continue;
    wide += line;
    for (int k = 0; k < features; ++k) wide += fmt::format(" {}:1", ++last);
    wide += '\n';
  }
  return wide;
}

TEST(Coordinate, IsChosenOnlyWhereItSuits) {
  const std::string wide_sets = widened(label_sets(), 20);
  EXPECT_EQ(solver_for(wide_sets), "coordinate");
  for (const std::string set : {"objective.rescaling=slack", "kernel.name=rbf", "features.pairs=all",
                                "objective.penalty=squared", "loss.name=zero-one", "oracle.name=label-sets"})
    EXPECT_EQ(solver_for(wide_sets, {set}), "n-slack") << set;
  EXPECT_EQ(solver_for(widened(targets(6000, 0), 2)), "coordinate");
  EXPECT_EQ(solver_for(widened(targets(300, 0), 4)), "smo");
  EXPECT_EQ(solver_for(widened(targets(300, 2000), 4)), "coordinate");
  for (const std::string& narrow : {label_sets(), targets(6000, 0), targets(300, 2000)})
    EXPECT_EQ(solver_for(narrow), "newton");
  EXPECT_THAT(refusal([] { solver_for(label_sets(), {"solver.name=coordinate", "kernel.name=rbf"}); }),
              HasSubstr("only linear models"));
}

// Shifting a column changes only a free intercept, so the centred file has the same optimum.
TEST(FreeIntercept, ConvergesOnRawColumnsInFewPasses) {
  const Scratch scratch;
  for (const std::string features : {"regression", "binary"}) {
    const auto data_with = [&](double year) {
      Random random(9);
      std::string text;
      for (int line = 0; line < 600; ++line) {
        const std::array x{random.normal(), random.normal(), random.normal()};
        const double target = x[0] - x[1] + x[2] + random.normal();
        text += fmt::format("{} 1:{} 2:{} 3:{}\n", features == "binary" ? std::copysign(1, target) : target,
                            year + 10 * x[0], 0.01 * x[1], 300 * x[2]);
      }
      return "data.train=" + scratch.write("data", text);
    };
    const auto summary_of = [&](double year, const std::string& solver) {
      return train_with({data_with(year), "features.name=" + features, "objective.intercept=free", "objective.c=100",
                         "solver.name=" + solver})
          .record.summary;
    };
    const Summary centred = summary_of(0, "auto");
    for (const std::string solver : {"smo", "coordinate", "newton"}) {
      const Summary raw = summary_of(2000, solver);
      EXPECT_EQ(raw.status, "converged") << features << ' ' << solver << ": " << raw.reason;
      EXPECT_LT(raw.passes, 40);
      EXPECT_LE(raw.dual, centred.primal);
      EXPECT_GE(raw.primal, centred.dual);
    }
  }
}

}  // namespace
}  // namespace ssvm::test
