// A user's kernel is called once for each pair of training rows, whatever a sweep does with them.
#include <atomic>
#include <ssvm/plugin.hpp>

#include "harness/trials.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"
#include "sweep/kernel_memory.hpp"
#include "sweep/scheduler.hpp"

namespace ssvm::test {
namespace {

struct CountedGaussian {
  static constexpr About about{.name = "counted"};
  static double value(Row a, Row b) {
    ++calls;
    return std::exp(-squared_distance(a, b));
  }
  static inline std::atomic<std::size_t> calls = 0;
};

struct KernelValues : testing::TestWithParam<const char*> {
  static constexpr std::size_t rows = 160;

  /// Returns each trial's coefficients.
  std::vector<Vector> sweep(const std::string& cache_mb, std::size_t threads) const {
    Random random(1);
    std::string text;
    for (std::size_t r = 0; r < rows; ++r)
      text += fmt::format("{} 1:{} {}:{}\n", r % 3, random.normal(), r == 0 ? 2 : 3,
                          static_cast<double>(r % 3) + random.normal());
    Registry registry;
    const auto counted = kernel<CountedGaussian>();
    registry.add(counted.plugin, counted.kernel);
    Experiment experiment{.source = "the test"};
    const std::map<std::string, std::vector<std::string>> keys{{"data.train", {scratch.write("d.txt", text)}},
                                                               {"kernel.name", {"counted"}},
                                                               {"kernel.cache_mb", {cache_mb}},
                                                               {"learner.name", {GetParam()}},
                                                               {"objective.c", {"0.1", "1", "10"}},
                                                               {"evaluation.folds", {"3"}}};
    for (const auto& [key, values] : keys) experiment.assignments.push_back({key, values, "the test", {}});
    const Plan plan = make_plan(experiment, registry);
    CountedGaussian::calls = 0;
    KernelMemory memory;
    std::vector<Vector> coefficients;
    for (const std::size_t i : running_order(plan)) {
      Fitting fitting(plan.trials[i], memory.cache_for(plan.trials[i]), {});
      with_threads(threads,
                   [&] { parallel_jobs(fitting.fit_count(), [&](std::size_t fit) { fitting.run(fit, {}); }); });
      coefficients.push_back(model_of(result_of(plan.trials[i], std::move(fitting).finish())).weights.input.values);
    }
    return coefficients;
  }

  Scratch scratch;
};

TEST_P(KernelValues, AreComputedOnceAndChangeNoBit) {
  const std::vector<Vector> tabulated = sweep("100", 3);
  // Half the matrix, and the other half of the squares of 16 rows on its diagonal.
  EXPECT_EQ(CountedGaussian::calls, rows * (rows + 16) / 2);
  EXPECT_TRUE(sweep("0", 1) == tabulated);
  EXPECT_GT(CountedGaussian::calls, rows * rows);
}

INSTANTIATE_TEST_SUITE_P(Learners, KernelValues,
                         testing::Values("svm", "one-vs-one", "one-vs-rest", "perceptron", "kernel-density"));

}  // namespace
}  // namespace ssvm::test
