#include "learners/certify.hpp"

#include <algorithm>
#include <cmath>

#include "support/parallel.hpp"

namespace ssvm {
namespace {

/// Further searches may be spent on rounding that could cost more than this share of the tolerance.
constexpr double noticeable_rounding = 0.01;

/// The examples' costs times their weights, in this process's share of them.
Cost total_cost(const Job& job, const Weights& weights, const Matrix& input_scores, const ScoreErrors& errors,
                const Hints& hints, double negligible) {
  const Share& share = job.control.share;
  Subset own;
  own.reserve(job.examples.size() / share.count + 1);
  for (std::size_t i = share.index; i < job.examples.size(); i += share.count) own.push_back(job.examples[i]);
  std::vector<Cost> costs(own.size());
  PerThread<std::shared_ptr<ExampleCost>> surrogates;
  const auto bound_cost = [&](std::size_t k, const ssvm_scores& scores) {
    std::shared_ptr<ExampleCost>& surrogate = surrogates.local();
    if (!surrogate) surrogate = job.objective.surrogate->make(job);
    costs[k] = surrogate->bound({share.index + k * share.count, own[k], scores, errors, hints, negligible});
  };
  score_examples(weights, job.problem.examples.inputs(), own, bound_cost, job.problem.cancellation,
                 looked_up_in(input_scores));

  const auto weighted_sum = [&](double Cost::* member) {
    long double total = 0;
    for (std::size_t k = 0; k < own.size(); ++k) total += job.weights[own[k]] * (costs[k].*member);
    return static_cast<double>(total);
  };
  double calls = 0;
  for (const Cost& cost : costs) calls += cost.oracle_calls;
  return {weighted_sum(&Cost::found), weighted_sum(&Cost::bound), weighted_sum(&Cost::allowance), calls};
}

}  // namespace

Certificate certify(const Job& job, const Space& space, const Weights& weights, const Hints& hints) {
  Matrix input_scores;
  Cost of_weights;
  std::array<double, 4> sums{};
  job.control.share.sum_after(sums, [&] {
    input_scores = space.input_scores(weights);
    const ScoreErrors errors(weights, job.problem.examples.inputs(), space.gram());
    of_weights = job.objective.regulariser.bound(weights, input_scores, errors);
    const double negligible =
        noticeable_rounding * job.options.tolerance * of_weights.found / static_cast<double>(job.examples.size());
    const auto [found, bound, allowance, calls] = total_cost(job, weights, input_scores, errors, hints, negligible);
    sums = {found, bound, allowance, calls};
  });
  const auto [found, bound, allowance, calls] = sums;
  const double c = job.options.cost();
  return {of_weights.found + c * found, of_weights.bound + c * bound, of_weights.allowance + c * allowance,
          static_cast<std::uint64_t>(calls), std::move(input_scores)};
}

}  // namespace ssvm
