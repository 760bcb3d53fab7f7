#pragma once

#include "learners/qp/hinge.hpp"
#include "learners/referee.hpp"
#include "scoring/kernels/kernel_rows.hpp"

namespace ssvm {

/// A machine for two classes with a free intercept, so small that its whole kernel matrix is at hand. It solves the
/// problem of smo.cpp, by the same steps and under a referee of its own, with none of the cost of setting up a fit.
class SmallMachine {
 public:
  /// `costs` has each example's C, negated for the negative class. The control must outlive it.
  SmallMachine(std::span<const double> costs, LearnerOptions options, const Control& control);
  SmallMachine(const SmallMachine&) = delete;
  SmallMachine& operator=(const SmallMachine&) = delete;

  /// Takes steps until the referee ends them, and certifies the best machine if it seems to have converged. `growth` is
  /// that of growth_in_kernel(), for each example.
  void train(KernelRows& kernel, std::span<const double> growth);

  /// Of the best machine so far.
  const std::vector<double>& coefficients() const { return best_; }
  double intercept() const { return intercept_; }
  /// Its score for each example, once it has been certified.
  const std::vector<double>& decisions() const { return decisions_; }
  const Summary& summary() const { return state_.summary; }

 private:
  void offer_bounds(bool are_scores_fresh);
  void improve(KernelRows& kernel);
  Subset unsettled() const;
  void compute_scores(KernelRows& kernel);
  void prove(KernelRows& kernel, std::span<const double> growth);

  LearnerOptions options_;
  const Control& control_;
  Stopwatch clock_;
  RefereeState state_;
  Referee referee_;
  std::vector<Variable> variables_;
  Vector f_;  // the scores, but for the intercept
  std::vector<double> best_, decisions_;
  double intercept_ = 0;
};

}  // namespace ssvm
