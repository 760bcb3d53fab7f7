// The cases' optima come from writing out every constraint and handing the QP to an interior-point solver.
#include "harness/optima.hpp"

namespace ssvm::test {
namespace {

/// Checks every row of the case that the extra settings leave in the grid.
void expect_optima(const std::string& name, const std::vector<std::string>& sets) {
  const Plan plan = plan_of(case_file(name), sets);
  if (sets.empty()) {
    ASSERT_EQ(plan.trials.size(), count_optima(name));
  }
  for (std::size_t i = 0; i < plan.trials.size(); ++i) {
    SCOPED_TRACE(plan.describe(i));
    const double optimum = optimum_of(name, plan.trials[i]).value_or(NAN);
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
  std::vector<std::string> sets{"solver.name=one-slack", "objective.penalty=linear"};
  if (GetParam().ends_with("binary") || GetParam().ends_with("regression"))
    sets.emplace_back("objective.intercept=none,regularized");
  expect_optima(GetParam(), sets);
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

TEST(Reference, EachSolverOfSingleScoresReachesTheSameOptima) {
  for (const std::string name : {"binary", "regression"}) {
    for (const std::string solver : {"coordinate", "newton"}) expect_optima(name, {"solver.name=" + solver});
    expect_optima(name, {"solver.name=smo", "objective.intercept=free"});
    expect_optima(name, {"solver.name=n-slack", "objective.intercept=none,regularized"});
  }
}

TEST(Reference, AnL1TermHasItsOptimaOnEveryKindOfOutput) {
  for (const std::string name : {"sparse-graph", "sparse-multilabel", "sparse-regression"}) expect_optima(name, {});
  expect_optima("sparse-regression", {"solver.name=coordinate"});
}

TEST(Reference, NSlackReachesTheOptimaThatAutoLeavesToNewton) {
  for (const std::string name : {"multiclass", "multiclass-costs", "multilabel"})
    expect_optima(name, {"solver.name=n-slack"});
}

TEST(Reference, TheMulticlassSolverReachesTheSameOptima) {
  for (const std::string name : {"multiclass", "multiclass-costs"}) {
    expect_optima(name, {"solver.name=multiclass", "features.name=multiclass", "objective.rescaling=margin",
                         "objective.penalty=linear"});
  }
}

}  // namespace
}  // namespace ssvm::test
