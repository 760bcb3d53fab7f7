#include "learners/train.hpp"

#include "learners/completions.hpp"
#include "support/error.hpp"

namespace ssvm {

std::vector<double> weights_of(const Problem& problem, const Subset& examples, const LearnerOptions& options) {
  std::vector<double> weights(problem.examples.size());
  for (const std::size_t e : examples) weights[e] = problem.examples.data().weight(e);
  if (options.class_weight.empty() || !options.has_objective()) return weights;
  const FittedState& fitted = problem.features.fitted();
  if (weighs_lines(fitted, problem.examples) || weighs_labels(fitted, problem.examples)) return weights;
  const std::vector<double> factors = options.class_weight.factors(fitted, problem.examples, examples);
  for (const std::size_t e : examples) weights[e] *= factors[*problem.examples[e].truth];
  return weights;
}

Solution train(Problem problem, const Subset& examples, const LearnerOptions& options, const Control& control) {
  StopRule stop_rule(options, control);
  problem.cancellation = stop_rule.cancellation();
  problem.hurry = stop_rule.hurry();
  Subset usable = problem.examples.trainable(examples);
  const std::vector<double> weights = weights_of(problem, usable, options);
  std::erase_if(usable, [&](std::size_t e) { return weights[e] == 0; });
  if (usable.empty()) fail("no training example has an output to learn");
  const FittedState& fitted = problem.features.fitted();
  std::vector<double> line_weights;
  std::vector<double> label_weights;
  if (options.has_objective()) line_weights = options.class_weight.of_lines(fitted, problem.examples, usable);
  if (options.has_objective() && !options.class_weight.empty() && weighs_labels(fitted, problem.examples))
    label_weights = options.class_weight.factors(fitted, problem.examples, usable);
  problem.line_weights = line_weights;
  problem.label_weights = label_weights;
  LearnerOptions per_example = options;
  if (options.risk == Risk::mean) {
    double total_weight = 0;
    for (const std::size_t e : usable) total_weight += weights[e];
    per_example.c = options.cost() / total_weight;
  }
  const Objective objective{options.learner->surrogate, Regulariser(options.intercept, options.l1_factor())};
  Job job{problem, usable, objective, per_example, control, stop_rule, weights, nullptr};
  std::optional<Completions> completions;
  // A smooth surrogate sums over all the completions of a truth.
  if (job.is_latent() && !options.minimises(Surrogate::Form::smooth)) {
    if (control.share.count > 1) fail("ranks cannot share a trial that has hidden states or unknown labels");
    job.completions = &completions.emplace(problem.examples);
    problem.completed = &job.completions->truths;
  }
  Solution solution = options.learner->learn(job);
  solution.summary.seconds = stop_rule.clock().seconds();
  solution.summary.prove_trace();
  return solution;
}

}  // namespace ssvm
