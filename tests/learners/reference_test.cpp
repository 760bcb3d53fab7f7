// The cases' optima come from writing out every constraint and handing the QP to an interior-point solver.
#include <sstream>

#include "harness/trials.hpp"
#include "support/files.hpp"

namespace ssvm::test {
namespace {

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream stream(line);
  for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
  return cells;
}

/// Checks every row of the case that the extra settings leave in the grid.
void expect_optima(const std::string& name, const std::vector<std::string>& sets) {
  const auto rows = lines_of(read_bytes(source_path("tests/cases/" + name + ".expected.csv")));
  const auto keys = cells_of(rows[0]);
  const Plan plan = plan_of(source_path("tests/cases/" + name + ".ini"), sets);
  if (sets.empty()) {
    ASSERT_EQ(plan.trials.size(), rows.size() - 1);
  }
  for (std::size_t i = 0; i < plan.trials.size(); ++i) {
    SCOPED_TRACE(plan.describe(i));
    const auto row = std::ranges::find_if(rows, [&](const std::string& line) {
      return std::equal(
          keys.begin(), keys.end() - 1, cells_of(line).begin(),
          [&](const std::string& key, const std::string& cell) { return plan.trials[i].settings.text(key) == cell; });
    });
    ASSERT_NE(row, rows.end());
    const double optimum = std::stod(cells_of(*row).back());
    const Summary summary = run_trial(plan.trials[i]).record.summary;
    ASSERT_EQ(summary.status, "converged") << summary.reason;
    EXPECT_NEAR(summary.primal, optimum, 1e-5 * optimum);
    EXPECT_LE(summary.dual, optimum * (1 + 1e-8));
    EXPECT_GE(summary.primal, optimum * (1 - 1e-8));
  }
}

class Case : public testing::TestWithParam<std::string> {};

TEST_P(Case, DefaultSolversReachTheOptimum) { expect_optima(GetParam(), {}); }

TEST_P(Case, OneSlackReachesTheOptimum) {
  const bool has_free_intercept = GetParam().ends_with("binary") || GetParam().ends_with("regression");
  expect_optima(GetParam(), {"solver.name=one-slack",
                             has_free_intercept ? "objective.intercept=none,regularized" : "objective.penalty=linear"});
}

INSTANTIATE_TEST_SUITE_P(Reference, Case,
                         testing::Values("multiclass", "multiclass-costs", "chain", "chain-costs", "binary",
                                         "regression", "kernel-binary", "kernel-chain", "kernel-multiclass",
                                         "kernel-regression", "taxonomy", "multilabel", "graph"),
                         [](const auto& tested) {
                           std::string name = tested.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST(Reference, APlainArgmaxReachesTheSameOptima) {
  expect_optima("chain", {"oracle.name=plain-chain", "loss.name=hamming,mean-hamming"});
  expect_optima("chain-costs", {"oracle.name=plain-chain"});
  expect_optima("kernel-chain", {"oracle.name=plain-chain"});
}

TEST(Reference, EnumerationReachesTheSameOptima) {
  expect_optima("chain", {"oracle.name=enumerate", "objective.c=0.1"});
}

TEST(Reference, APluginInPlainCReachesTheSameOptima) { expect_optima("multiclass-costs", {"oracle.name=plain-c"}); }

TEST(Reference, CoordinateAscentReachesTheSameOptima) {
  for (const std::string name : {"binary", "regression"})
    expect_optima(name, {"solver.name=coordinate", "objective.penalty=linear"});
}

TEST(Reference, TheMulticlassSolverReachesTheSameOptima) {
  for (const std::string name : {"multiclass", "multiclass-costs"}) {
    expect_optima(name, {"solver.name=multiclass", "features.name=multiclass", "objective.rescaling=margin",
                         "objective.penalty=linear"});
  }
}

}  // namespace
}  // namespace ssvm::test
