#pragma once

#include "learners/qp/hinge.hpp"
#include "learners/referee.hpp"

namespace ssvm {

/// A machine for two classes with a free intercept, so small that its whole kernel matrix is at hand. It solves the
/// problem of smo.cpp, by the same steps and under a referee of its own, with none of the cost of setting up a fit.
class SmallMachine {
 public:
  /// `costs` has each example's C, negated for the negative class. The control must outlive it.
  SmallMachine(std::span<const double> costs, LearnerOptions options, const Control& control);
  SmallMachine(const SmallMachine&) = delete;
  SmallMachine& operator=(const SmallMachine&) = delete;

  /// Takes steps until the referee ends them. The matrix's rows must be padded to a multiple of SSVM_LANES.
  void train(const Matrix& kernel);
  /// Bounds the objective of the machine as it is saved, given its decision for each example, computed afresh, and
  /// how far rounding may have moved that. Returns whether it is proven to have converged.
  bool confirm(std::span<const double> decisions, std::span<const double> errors);

  /// Of the best machine so far.
  const std::vector<double>& coefficients() const { return best_; }
  double intercept() const { return intercept_; }
  const Summary& summary() const { return state_.summary; }

 private:
  void offer_bounds(bool are_scores_fresh);
  void improve(const Matrix& kernel);
  Subset unsettled() const;
  void compute_scores(const Matrix& kernel);

  LearnerOptions options_;
  const Control& control_;
  RefereeState state_;
  Referee referee_;
  std::vector<Variable> variables_;
  Vector f_;  // the scores, but for the intercept
  std::vector<double> best_;
  double intercept_ = 0;
};

}  // namespace ssvm
