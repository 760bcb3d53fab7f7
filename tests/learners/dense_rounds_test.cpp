#include "harness/trials.hpp"
#include "learners/qp/interior_point.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

/// Minimise ½w² + 2 (1 − w)₊ + ¼ max(0, 3 − w, 1 + w), in the second of two weights.
DenseProblem two_groups() {
  DenseProblem problem{Matrix(5, 2), {1, 0, 3, 1, 0}, {0, 2, 5}, {2, 0.25}};
  problem.normals(0, 1) = 1;
  problem.normals(2, 1) = 1;
  problem.normals(3, 1) = -1;
  return problem;
}

TEST(InteriorPoint, FindsAnOptimumOnAKink) {
  const DenseSolution solution = solve_by_interior_point(two_groups(), 1e-10, {});
  EXPECT_TRUE(solution.is_accurate);
  EXPECT_THAT(solution.w, ElementsAre(0, testing::DoubleNear(1, 1e-8)));
  EXPECT_NEAR(solution.alpha[0] + solution.alpha[2] - solution.alpha[3], 1, 1e-8);
  EXPECT_NEAR(solution.alpha[0] + solution.alpha[1], 2, 1e-14);
}

TEST(InteriorPoint, HoldsItsSolutionNearACentre) {
  // Past the kink the slope is w + ¼ + 3 (w − 5), and the first weight has only the two squares.
  const DenseSolution solution = solve_near(two_groups(), {4, 5}, 3, 1e-12, {});
  EXPECT_NEAR(solution.w[0], 3, 1e-12);
  EXPECT_NEAR(solution.w[1], 14.75 / 4, 1e-6);
  EXPECT_NEAR(solution.alpha[3], 0.25, 1e-6);
}

TEST(DenseRounds, ProveTheOptimumOnColumnsOfVeryDifferentScales) {
  Random random(4);
  std::string data;
  std::vector<std::array<double, 4>> rows;  // each times its label, with the intercept's 1 last
  for (int row = 0; row < 300; ++row) {
    const std::array x{random.normal(), random.normal(), random.normal()};
    const int y = x[0] + x[1] + x[2] + random.normal() > 0 ? 1 : -1;
    data += fmt::format("{} 1:{} 2:{} 3:{}\n", y, x[0], 300 * x[1], 1e5 * x[2]);
    rows.push_back({y * x[0], y * 300 * x[1], y * 1e5 * x[2], 1.0 * y});
  }
  const Scratch scratch;
  const TrialResult result = train_with({"data.train=" + scratch.write("raw", data), "solver.max_passes=200"});
  const Summary& summary = result.record.summary;
  ASSERT_EQ(summary.status, "converged") << summary.reason;

  const Weights& weights = model_of(result).weights;
  const std::array w{weights.input(0, 0), weights.input(1, 0), weights.input(2, 0), weights.intercept(0, 0)};
  double objective = dot(w.data(), w.data(), w.size()) / 2;
  for (const auto& row : rows) objective += std::max(0.0, 1 - dot(w.data(), row.data(), w.size()));
  EXPECT_NEAR(summary.primal, objective, 1e-8 * objective);
  EXPECT_LE(summary.dual, objective);
}

}  // namespace
}  // namespace ssvm::test
