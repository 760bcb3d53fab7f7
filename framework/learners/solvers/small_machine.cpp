#include "learners/solvers/small_machine.hpp"

#include <numeric>
#include <utility>

#include "learners/qp/pair_steps.hpp"
#include "scoring/score_errors.hpp"
#include "scoring/simd.hpp"

namespace ssvm {

SmallMachine::SmallMachine(std::span<const double> costs, LearnerOptions options, const Control& control)
    : options_(std::move(options)),
      control_(control),
      referee_(options_, control, clock_, state_),
      f_(costs.size()),
      best_(costs.size()) {
  variables_.reserve(costs.size());
  for (const double cost : costs)
    variables_.push_back({cost > 0 ? Hinge{.high = cost, .floor = 1} : Hinge{.low = cost, .ceiling = -1}});
}

void SmallMachine::train(KernelRows& kernel, std::span<const double> growth) {
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    require_finite(kernel.diagonal()[i]);
    variables_[i].length = std::sqrt(std::abs(kernel.diagonal()[i]));
  }
  offer_bounds(true);
  while (!referee_.finished()) {
    control_.cancellation.check();
    improve(kernel);
    offer_bounds(false);
    if (!referee_.is_closed()) continue;
    compute_scores(kernel);
    referee_.drop_running_dual();
    offer_bounds(true);
  }
  if (summary().status == status::converged) prove(kernel, growth);
}

void SmallMachine::offer_bounds(bool are_scores_fresh) {
  referee_.count_pass();
  double half_norm = 0;
  for (std::size_t i = 0; i < variables_.size(); ++i) half_norm += variables_[i].beta * f_[i] / 2;
  require_finite(half_norm);
  const HingeObjectives measured(variables_, f_, half_norm);
  referee_.expect_rounding(epsilon * measured.norm_bound * measured.norm_bound + measured.cancelled);
  if (are_scores_fresh) {
    referee_.offer_dual(measured.dual);
  } else {
    referee_.offer_running_dual(measured.dual);
  }
  if (!referee_.offer_primal({measured.primal, measured.primal})) return;
  std::ranges::transform(variables_, best_.begin(), &Variable::beta);
  intercept_ = measured.intercept;
}

/// The variables that are in some pair which violates optimality. The others are likely to stay at their bounds, and
/// to leave them out is called shrinking (Joachims, 1999).
Subset SmallMachine::unsettled() const {
  double highest = -HUGE_VAL;
  double lowest = HUGE_VAL;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    highest = std::max(highest, variables_[i].slope_up(f_[i]));
    lowest = std::min(lowest, variables_[i].slope_down(f_[i]));
  }
  Subset chosen;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    if (variables_[i].slope_up(f_[i]) >= lowest || variables_[i].slope_down(f_[i]) <= highest) chosen.push_back(i);
  }
  return chosen;
}

void SmallMachine::improve(KernelRows& kernel) {
  Subset chosen = unsettled();
  // A copy of part of the matrix pays only if it is much smaller.
  const bool shrinks = 3 * chosen.size() <= 2 * variables_.size();
  if (!shrinks) {
    chosen.resize(variables_.size());
    std::iota(chosen.begin(), chosen.end(), 0);
  }
  std::vector<Variable> moved(chosen.size());
  std::vector<double> f(chosen.size());
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    moved[k] = variables_[chosen[k]];
    f[k] = f_[chosen[k]];
  }
  if (shrinks) {
    std::vector<double> diagonal(chosen.size());
    std::ranges::transform(chosen, diagonal.begin(), [&](std::size_t i) { return kernel.diagonal()[i]; });
    KernelRows part(std::move(diagonal), padded(chosen.size()), [&](std::size_t k, double* values) {
      const double* const row = kernel[chosen[k]];
      std::ranges::transform(chosen, values, [&](std::size_t j) { return row[j]; });
    });
    take_pair_steps(moved, f, part);
  } else {
    take_pair_steps(moved, f, kernel);
  }
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    const double change = moved[k].beta - std::exchange(variables_[chosen[k]].beta, moved[k].beta);
    if (change != 0) simd::axpby(change, kernel[chosen[k]], 1, f_.data(), f_.size());
  }
}

void SmallMachine::compute_scores(KernelRows& kernel) {
  std::ranges::fill(f_, 0);
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    if (variables_[i].beta != 0) simd::axpby(variables_[i].beta, kernel[i], 1, f_.data(), f_.size());
  }
}

/// The decisions and their errors are those that certify() would find, as score_errors.hpp explains them.
void SmallMachine::prove(KernelRows& kernel, std::span<const double> growth) {
  decisions_.assign(best_.size(), intercept_);
  double size = 0;
  std::size_t support = 0;
  for (std::size_t i = 0; i < best_.size(); ++i) {
    if (best_[i] == 0) continue;
    simd::axpby(best_[i], kernel[i], 1, decisions_.data(), decisions_.size());
    size += std::abs(best_[i]) * variables_[i].length;
    ++support;
  }
  std::vector<double> errors(best_.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const double of_kernels = (error_growth(support) + growth[i]) * variables_[i].length * size;
    errors[i] = epsilon * (of_kernels + error_growth(support) * std::abs(intercept_));
  }
  referee_.drop_running_dual();
  referee_.confirm(certify_hinges(variables_, best_, intercept_, decisions_, errors));
}

}  // namespace ssvm
