#include "learners/learner.hpp"

#include "learners/completions.hpp"
#include "support/error.hpp"
#include "support/stopwatch.hpp"

namespace ssvm {
namespace {

Solution learn(const Job& job) {
  if (job.options.learner == Learner::perceptron) return learn_perceptron(job);
  if (job.options.learner == Learner::crf) return learn_crf(job);
  return job.options.is_svm() ? optimise(job) : learn_by_similarity(job);
}

}  // namespace

void Share::sum_after(std::span<double> values, const std::function<void()>& work) const {
  if (count == 1) return work();
  std::exception_ptr own_failure;
  bool is_whole = true;
  try {
    is_whole = completes(work);
  } catch (...) {
    own_failure = std::current_exception();
  }
  std::vector<double> message(values.begin(), values.end());
  message.push_back(is_whole ? 0 : 1);
  message.push_back(own_failure ? 1 : 0);
  sum(message);
  if (!is_leader()) return;
  if (own_failure) std::rethrow_exception(own_failure);
  if (message[values.size() + 1] > 0) fail("another rank failed; run the trial in one process to see its message");
  if (message[values.size()] > 0) throw Cancelled();
  std::copy_n(message.begin(), values.size(), values.begin());
}

std::vector<double> weights_of(const Problem& problem, const Subset& examples, const LearnerOptions& options) {
  std::vector<double> weights(problem.examples.size());
  for (const std::size_t e : examples) weights[e] = problem.examples.data().weight(e);
  if (options.class_weight.empty() || !options.has_objective() || weighs_lines(problem.examples)) return weights;
  const std::vector<double> factors =
      options.class_weight.factors(problem.features.fitted(), problem.examples, examples);
  for (const std::size_t e : examples) weights[e] *= factors[*problem.examples[e].truth];
  return weights;
}

Solution train(Problem problem, const Subset& examples, const LearnerOptions& options, const Control& control) {
  const Stopwatch stopwatch;
  StopRule stop_rule(options, control);
  problem.cancellation = stop_rule.cancellation();
  problem.hurry = stop_rule.hurry();
  Subset usable = problem.examples.trainable(examples);
  const std::vector<double> weights = weights_of(problem, usable, options);
  std::erase_if(usable, [&](std::size_t e) { return weights[e] == 0; });
  if (usable.empty()) fail("no training example has an output to learn");
  std::vector<double> line_weights;
  if (options.is_svm())
    line_weights = options.class_weight.of_lines(problem.features.fitted(), problem.examples, usable);
  problem.line_weights = line_weights;
  LearnerOptions per_example = options;
  if (options.risk == Risk::mean) {
    double total_weight = 0;
    for (const std::size_t e : usable) total_weight += weights[e];
    per_example.c = options.cost() / total_weight;
  }
  std::optional<Completions> completions;
  if (std::ranges::any_of(usable, [&](std::size_t e) { return problem.examples.is_latent(e); })) {
    if (control.share.count > 1) fail("ranks cannot share a trial that has hidden states or unknown labels");
    problem.completed = &completions.emplace(problem.examples).truths;
  }
  Solution solution =
      learn({problem, usable, per_example, control, stop_rule, weights, completions ? &*completions : nullptr});
  solution.summary.seconds = std::max(solution.summary.seconds, stopwatch.seconds());
  return solution;
}

}  // namespace ssvm
