// The objective f is strongly convex in the weights w, but only convex in a free intercept b. So
//
//     f* ≥ f − ½‖∇w f‖² − ‖∇b f‖₁ · R,   where no intercept lies further than R from an optimum.
//
// R is large, so the bound is good only where ∇b f is next to 0. From time to time the solver therefore holds w still,
// and fits the few intercepts alone.
//
// A free intercept also absorbs any shift of the rows. So the solver works as if they were centred, which keeps a
// column such as a year from being nearly the intercept's own. Its gradients and directions are in w and b + w·(the
// mean row).
#pragma once

#include "learners/job.hpp"
#include "learners/smooth/inverse_hessian.hpp"
#include "learners/smooth/risk.hpp"

namespace ssvm {

class FreeIntercept {
 public:
  FreeIntercept(const Job& job, const Space& space, const SmoothRisk& risk);
  void serialize(Archive& archive) { archive(inverse_hessian, is_fitted_alone_, moves_alone_, next_gap_); }

  /// Of each input feature; empty if the model has no free intercept.
  std::span<const double> means() const { return means_; }
  /// Turns a gradient into the one for centred rows.
  void centre(Vector& gradient) const;
  /// Adds a multiple of a direction to w.
  void move(double length, const Vector& direction, Vector& w) const;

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
  std::vector<double> means_;
  double tolerance_;
  double total_cost_ = 0;     // of all lines
  double widest_change_ = 0;  // of Ψ, when one line takes another label
  double slope_rounding_ = 0;
  bool is_fitted_alone_ = false;
  std::size_t moves_alone_ = 0;
  double next_gap_ = HUGE_VAL;  // of the weights, at which the intercepts are next fitted alone
};

}  // namespace ssvm
