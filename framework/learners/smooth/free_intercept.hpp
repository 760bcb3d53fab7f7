// The objective f is strongly convex in the weights w, but only convex in a free intercept b. So
//
//     f* ≥ f − ½‖∇w f‖² − ‖∇b f‖₁ · R,   where no intercept lies further than R from its optimum.
//
// R is large, so the bound is good only where ∇b f is next to 0. From time to time the solver therefore holds w still,
// and fits the few intercepts alone.
#pragma once

#include "learners/job.hpp"
#include "learners/smooth/inverse_hessian.hpp"

namespace ssvm {

class FreeIntercept {
 public:
  FreeIntercept(const Job& job, const Space& space);
  void serialize(Archive& archive) { archive(inverse_hessian, is_fitted_alone_, moves_alone_, next_gap_); }

  /// The last term of the bound; 0 if the model has no free intercept.
  double gap_at(const Vector& w, const Vector& gradient, double objective) const;
  /// Decides whether the next move is of the intercepts alone, given both terms at the latest point.
  void plan(double gap_of_weights, double own_gap, double objective);
  bool is_fitted_alone() const { return is_fitted_alone_; }

  Vector part_of(const Vector& all) const { return {all.data() + places_.first, all.data() + places_.second}; }
  /// The quasi-Newton step for the intercepts alone.
  void descend(const Vector& gradient, Vector& direction) const;

  InverseHessian inverse_hessian;  // of the intercepts alone

 private:
  IdRange places_;
  double tolerance_;
  double least_cost_ = HUGE_VAL;  // of any line that has weight
  double longest_row_ = 0;
  bool is_fitted_alone_ = false;
  std::size_t moves_alone_ = 0;
  double next_gap_ = HUGE_VAL;  // of the weights, at which the intercepts are next fitted alone
};

}  // namespace ssvm
