#include "sweep/kernel_memory.hpp"

#include "harness/trials.hpp"
#include "support/parallel.hpp"
#include "sweep/scheduler.hpp"

namespace ssvm::test {
namespace {

TEST(KernelMemory, TrialsThatHaveTheSameValuesRunInARowOnOneCache) {
  const Plan plan = plan_for({case_data("classes.txt"), "objective.c=1,10", "kernel.name=linear,rbf",
                              "kernel.gamma=1,2", "objective.intercept=none,regularized", "data.scale=none,standard"});
  KernelMemory memory;
  std::map<std::shared_ptr<KernelCache>, std::vector<std::size_t>> users;
  for (const std::size_t i : running_order(plan)) users[memory.cache_for(plan.trials[i])].push_back(i);
  EXPECT_EQ(users[nullptr].size(), 8);
  users.erase(nullptr);
  ASSERT_EQ(users.size(), 8);
  for (const auto& [cache, trials] : users) {
    ASSERT_EQ(trials.size(), 2);
    for (const char* key : {"kernel.gamma", "objective.intercept", "data.scale"})
      EXPECT_EQ(plan.trials[trials[0]].settings.text(key), plan.trials[trials[1]].settings.text(key));
  }
}

TEST(KernelMemory, ATablesFoldsHaveTheSameRowsUnlessTheyAreScaledOrFilledIn) {
  const Scratch scratch;
  const auto has_own_rows = [&](const std::string& cell, const std::string& scale) {
    const std::string table = scratch.write("t.csv", "x,y,label\n1.5,2,a\n3," + cell + ",b\n2,7,a\n");
    return plan_for({"data.train=" + table, "data.scale=" + scale}).trials[0].task->are_rows_fitted();
  };
  EXPECT_FALSE(has_own_rows("4", "none"));
  EXPECT_TRUE(has_own_rows("", "none"));
  EXPECT_TRUE(has_own_rows("4", "standard"));
}

TEST(KernelMemory, ChangesNoBitOfAnyFit) {
  for (const std::string set : {"data.scale=none", "data.scale=standard"}) {
    const std::vector<std::string> sets{case_data("sequences.txt"), "kernel.name=rbf", "objective.c=0.1,1,10",
                                        "evaluation.folds=3", set};
    KernelMemory memory;
    for (const Trial& trial : plan_for(sets).trials) {
      Fitting fitting(trial, memory.cache_for(trial), {});
      with_threads(3, [&] { parallel_jobs(fitting.fit_count(), [&](std::size_t fit) { fitting.run(fit, {}); }); });
      const TrialResult together = result_of(trial, std::move(fitting).finish());
      Trial uncached = trial;
      uncached.options.cache_mb = 0;
      const TrialResult apart = run_trial(uncached);
      EXPECT_TRUE(model_of(together).weights.input.values == model_of(apart).weights.input.values);
      EXPECT_EQ(together.record.fold_metrics, apart.record.fold_metrics);
      EXPECT_EQ(together.record.reliability.confidence, apart.record.reliability.confidence);
    }
  }
}

}  // namespace
}  // namespace ssvm::test
