#include "learners/learner.hpp"

#include "learners/solvers.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/stopwatch.hpp"

namespace ssvm {
namespace {

/// Bounds from another problem's constraints would prove nothing about this one.
std::uint64_t hash_of(const Job& job) {
  const auto& [problem, examples, options, control, weights] = job;
  const Kernel kernel = options.space().kernel;
  std::uint64_t sum =
      hash(fmt::format("{} {} {} {} {} {} {} {} {}", static_cast<int>(options.solver), options.c,
                       static_cast<int>(options.penalty), options.space().intercept, static_cast<int>(kernel.kind),
                       kernel.gamma, kernel.coef0, kernel.degree, static_cast<int>(problem.method.rescaling)));
  const auto add = [&](const auto* items, std::size_t count) {
    sum = hash({reinterpret_cast<const char*>(items), count * sizeof *items}, sum);
  };
  for (const Instance* plugin : {&problem.features, &problem.loss, &problem.oracle})
    sum = hash(plugin->record().identity(), sum);
  for (const std::size_t e : examples) {
    const Case task(problem.examples[e]);
    sum = hash(fmt::format("{} {}", e, job.cost(e)), sum);
    add(task.truth.data(), task.parts);
    add(task.example.targets, task.example.lines);
    add(task.example.edges, task.example.edge_count);
  }
  for (const ExampleRows* rows : {&problem.examples.inputs().input, &problem.examples.inputs().edge}) {
    for (const RowView row : views_of(*rows, examples)) {
      add(row.column, row.size);
      add(row.value, row.size);
    }
  }
  return sum;
}

std::vector<double> weights_of(const Problem& problem, const Subset& examples, const LearnerOptions& options) {
  std::vector<double> weights(problem.examples.size());
  for (const std::size_t e : examples) weights[e] = problem.examples.data().weight(e);
  if (options.class_weight.empty() || options.learner != Learner::svm) return weights;
  const std::vector<double> factors =
      options.class_weight.factors(problem.features.fitted(), problem.examples, examples);
  for (const std::size_t e : examples) weights[e] *= factors[*problem.examples[e].truth];
  return weights;
}

Solution learn(const Job& job) {
  if (job.options.learner == Learner::perceptron) return learn_perceptron(job);
  if (job.options.learner != Learner::svm) return learn_by_similarity(job);
  if (job.options.solver == Solver::smo) return solve_smo(job);
  return job.options.solver == Solver::one_slack ? solve_one_slack(job) : solve_n_slack(job);
}

}  // namespace

Solution train(Problem problem, const Subset& examples, const LearnerOptions& options, const Control& control) {
  const Stopwatch stopwatch;
  problem.cancellation = control.cancellation;
  Subset usable = problem.examples.trainable(examples);
  const std::vector<double> weights = weights_of(problem, usable, options);
  std::erase_if(usable, [&](std::size_t e) { return weights[e] == 0; });
  if (usable.empty()) fail("no training example has an output to learn");
  LearnerOptions per_example = options;
  if (options.risk == Risk::mean) {
    double total_weight = 0;
    for (const std::size_t e : usable) total_weight += weights[e];
    per_example.c /= total_weight;
  }
  const Job job{problem, usable, per_example, control, weights};
  const std::uint64_t identity = control.start != nullptr || control.returns_state ? hash_of(job) : 0;
  if (control.start != nullptr && (control.start->problem != identity || !control.start->saved.has_value())) {
    refuse("the state to start from is not one that this solver returned for this problem");
  }
  Solution solution = learn(job);
  solution.state.problem = identity;
  solution.summary.seconds = stopwatch.seconds();
  return solution;
}

}  // namespace ssvm
