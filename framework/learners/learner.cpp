#include "learners/learner.hpp"

#include "learners/solvers.hpp"
#include "support/error.hpp"
#include "support/stopwatch.hpp"

namespace ssvm {

Solution train(const Problem& problem, const Subset& examples, const LearnerOptions& options) {
  const Stopwatch stopwatch;
  const Subset usable = problem.examples.trainable(examples);
  if (usable.empty()) fail("no training example has an output to learn");
  LearnerOptions per_example = options;
  if (options.mean_risk) per_example.c /= static_cast<double>(usable.size());
  const auto learn = options.learner == "perceptron" ? learn_perceptron
                     : options.learner != "svm"      ? learn_by_similarity
                     : options.solver == "smo"       ? solve_smo
                     : options.solver == "one-slack" ? solve_one_slack
                                                     : solve_n_slack;
  Solution solution = learn(problem, usable, per_example);
  solution.summary.seconds = stopwatch.seconds();
  return solution;
}

}  // namespace ssvm
