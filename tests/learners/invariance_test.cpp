// Changes to a problem that leave its optimum where it is. Bounds from any two runs must then overlap.
#include <numeric>

#include "harness/trials.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

using Sets = std::vector<std::string>;

struct Line {
  std::size_t label;
  std::array<double, 3> x;
};
using Sequence = std::vector<Line>;

/// A small problem with a table of costs. Its numbers are multiples of 1/64, so that shifts are exact.
struct Puzzle {
  Puzzle(std::size_t labels, std::size_t length, Random& random) : costs(labels, std::vector<double>(labels)) {
    const auto draw = [&] { return std::round(64 * random.normal()) / 64; };
    for (std::size_t e = 0; e < 24 / length; ++e) {
      Sequence& example = examples.emplace_back();
      for (std::size_t t = 0; t < length; ++t) {
        const std::size_t label = e < labels ? e : random.below(labels);
        example.push_back({label, {draw() + static_cast<double>(label), draw(), draw()}});
      }
    }
    for (std::size_t truth = 0; truth < labels; ++truth) {
      for (std::size_t guess = 0; guess < labels; ++guess) {
        costs[truth][guess] = truth == guess ? 0 : 0.5 + std::abs(draw());
      }
    }
  }

  void each_line(const std::function<void(Line&)>& change) {
    for (Sequence& example : examples) std::ranges::for_each(example, change);
  }

  Summary solve(Sets sets) const {
    std::string data;
    for (std::size_t e = 0; e < examples.size(); ++e) {
      for (const auto& [label, x] : examples[e]) {
        data += fmt::format("{} qid:{} 1:{} 2:{} 3:{}\n", label, e, x[0], x[1], x[2]);
      }
    }
    std::string table = "true";
    for (std::size_t guess = 0; guess < costs.size(); ++guess) table += fmt::format(",{}", guess);
    for (std::size_t truth = 0; truth < costs.size(); ++truth) {
      table += fmt::format("\n{}", truth);
      for (const double cost : costs[truth]) table += fmt::format(",{}", cost);
    }
    const Scratch scratch;
    sets.insert(sets.end(), {"data.train=" + scratch.write("data", data), "loss.name=cost-matrix",
                             "loss.file=" + scratch.write("costs", table), fmt::format("objective.c={}", c),
                             "solver.tolerance=1e-5", "solver.max_passes=3000", "kernel.gamma=0.25"});
    return train_with(sets).record.summary;
  }

  std::vector<Sequence> examples;
  std::vector<std::vector<double>> costs;
  double c = 0.5;
};

void expect_same_optimum(const Summary& changed, const Summary& original, double factor = 1) {
  ASSERT_EQ(changed.status, "converged") << changed.reason;
  EXPECT_LE(changed.dual / factor, original.primal * (1 + 1e-12));
  EXPECT_GE(changed.primal / factor, original.dual * (1 - 1e-12));
}

/// A solver, a kernel and a rescaling.
struct Invariance : testing::TestWithParam<std::tuple<std::string, std::string, std::string>> {
  void SetUp() override { ASSERT_EQ(original.status, "converged") << original.reason; }

  const std::string solver = std::get<0>(GetParam());
  const std::string kernel = std::get<1>(GetParam());
  const std::string rescaling = std::get<2>(GetParam());
  const bool is_free = solver == "smo" || solver == "coordinate" || solver == "newton";
  const Sets sets{"solver.name=" + solver, "kernel.name=" + kernel, "objective.rescaling=" + rescaling,
                  is_free ? "features.name=binary" : "features.name=chain",
                  is_free ? "objective.intercept=free" : "objective.intercept=regularized"};
  Random random{7};
  const Puzzle puzzle{is_free ? 2U : 3U, is_free ? 1U : 3U, random};
  const Summary original = puzzle.solve(sets);
};

TEST_P(Invariance, ScalingTheLossAgainstC) {
  for (const double scale : {1e-14, 3e12}) {
    SCOPED_TRACE(scale);
    Puzzle changed = puzzle;
    for (std::vector<double>& row : changed.costs) {
      for (double& cost : row) cost *= scale;
    }
    // Under margin rescaling w grows with the loss; under slack rescaling only the slacks do.
    const bool is_margin = rescaling == "margin";
    changed.c *= is_margin ? scale : 1 / scale;
    expect_same_optimum(changed.solve(sets), original, is_margin ? scale * scale : 1);
  }
}

TEST_P(Invariance, PermutingRowsColumnsAndLabels) {
  Puzzle changed = puzzle;
  const std::size_t labels = puzzle.costs.size();
  const auto renamed = [&](std::size_t label) { return (label + 1) % labels; };
  random.shuffle(changed.examples);
  changed.each_line([&](Line& line) { line = {renamed(line.label), {line.x[2], line.x[0], line.x[1]}}; });
  for (std::size_t truth = 0; truth < labels; ++truth) {
    for (std::size_t guess = 0; guess < labels; ++guess) {
      changed.costs[renamed(truth)][renamed(guess)] = puzzle.costs[truth][guess];
    }
  }
  expect_same_optimum(changed.solve(sets), original);
}

using ShiftInvariance = Invariance;

TEST_P(ShiftInvariance, ShiftingTheFeatures) {
  for (const double shift : {100.0, 1e6, 1.7e9, 1e14}) {
    SCOPED_TRACE(shift);
    Puzzle changed = puzzle;
    changed.each_line([&](Line& line) { line.x = {line.x[0] + shift, line.x[1], line.x[2] - shift}; });
    const Summary summary = changed.solve(sets);
    if (kernel == "rbf" || summary.status == "converged") {
      expect_same_optimum(summary, original);
    } else {
      // Dot products at such an offset may defeat the solver, but its bounds must still hold.
      ASSERT_EQ(summary.status, "stopped") << summary.reason;
      EXPECT_LE(summary.dual, original.primal);
      EXPECT_GE(summary.primal, original.dual);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, Invariance,
                         testing::Combine(testing::Values("n-slack", "one-slack", "smo"),
                                          testing::Values("linear", "rbf", "polynomial"),
                                          testing::Values("margin", "slack")));

INSTANTIATE_TEST_SUITE_P(Linear, Invariance,
                         testing::Combine(testing::Values("coordinate", "newton"), testing::Values("linear"),
                                          testing::Values("margin", "slack")));

INSTANTIATE_TEST_SUITE_P(Rbf, ShiftInvariance,
                         testing::Combine(testing::Values("n-slack", "one-slack", "smo"), testing::Values("rbf"),
                                          testing::Values("margin", "slack")));
INSTANTIATE_TEST_SUITE_P(FreeIntercept, ShiftInvariance,
                         testing::Combine(testing::Values("smo", "coordinate", "newton"), testing::Values("linear"),
                                          testing::Values("margin")));

TEST(Invariances, ShiftingTheTargetsOfARegression) {
  const Scratch scratch;
  const auto solve = [&](double shift, const std::string& kernel) {
    Random random(8);
    std::string data;
    for (int row = 0; row < 40; ++row) {
      const double x = random.normal();
      data += fmt::format("{} 1:{}\n", shift + std::round(8 * (x + random.normal())) / 8, x);
    }
    return train_with({"data.train=" + scratch.write("d", data), "features.name=regression", "loss.epsilon=0.125",
                       "kernel.name=" + kernel})
        .record.summary;
  };
  for (const std::string kernel : {"linear", "rbf"}) {
    const Summary original = solve(0, kernel);
    expect_same_optimum(solve(1.7e9, kernel), original);
    const Summary lost = solve(1e15, kernel);
    EXPECT_THAT(lost.reason, HasSubstr("rounding errors"));
    EXPECT_LE(lost.dual, original.primal);
    EXPECT_GE(lost.primal, original.dual);
  }
}

}  // namespace
}  // namespace ssvm::test
