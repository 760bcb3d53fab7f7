// The averaged structured perceptron (Collins, 2002): after each wrong prediction y, w moves by
// Ψ(truth) − Ψ(y). The model is the mean of w over all visits, in which a move counts for the share of
// the visits that it lasted through.
#include <algorithm>

#include "host/scored_example.hpp"
#include "learners/solvers.hpp"
#include "support/random.hpp"

namespace ssvm {

Solution learn_perceptron(const Problem& problem, const Subset& examples, const LearnerOptions& options) {
  Space space(problem.features.layout(), problem.examples.inputs(), examples, options.space);
  ScoredExample example(problem);
  SpaceScratch scratch;
  Random random(options.seed);
  Vector w = space.zero();
  Vector mean = w;
  Subset order = examples;
  std::vector<std::int32_t> y;
  std::vector<std::pair<std::size_t, Constraint>> moves;
  const double all_visits = static_cast<double>(options.count) * static_cast<double>(order.size());
  double visits_left = all_visits;
  Summary summary;
  for (std::size_t epoch = 0; epoch < options.count && !options.interrupted(); ++epoch) {
    random.shuffle(order);
    for (ExampleList rest = order; !rest.empty() && !options.interrupted();) {
      const ExampleList batch = space.next_batch(rest);
      rest = rest.subspan(batch.size());
      space.open_batch(w, batch);
      for (const std::size_t e : batch) {
        const double share = visits_left-- / all_visits;
        example.load(e, space.scores(w, e, scratch));
        example.predict(y);
        if (example.task().mistakes(y) == 0) continue;
        Constraint& move = moves.emplace_back(e, Constraint()).second;
        example.constraint(y, 1, move);
        space.scatter(w, e, move.entries, move.coefficients.data());
        for (double& coefficient : move.coefficients) coefficient *= share;
      }
      space.flush(w);
    }
    for (const auto& [e, move] : moves) space.scatter(mean, e, move.entries, move.coefficients.data());
    space.flush(mean);
    moves.clear();
    ++summary.passes;
    options.on_progress(summary);
  }
  if (!std::isfinite(space.inner(mean, mean))) throw std::overflow_error("the kernel or the features overflowed");
  summary.status = visits_left > 0 ? status::interrupted : status::fitted;
  summary.oracle_calls = example.oracle_calls();
  return {space.weights(mean), summary};
}

}  // namespace ssvm
