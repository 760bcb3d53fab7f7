// The semismooth Newton augmented Lagrangian method (Yan and Li, 2020), for groups of constraints on a linear model.
//
// Let u = b − w·a be a group's violations and α its multipliers, as shares of its C. The augmented Lagrangian smooths
// the slack max(0, max u) to
//
//     max over feasible p of  p·u − ‖p − α‖² / 2σ,
//
// whose maximiser p is a projection of α + σu. With v = Σ C p a, the gradient is w − v, and the Hessian is
// I + σ Σ C ã ãᵀ, where ã is an active normal less its group's mean. Newton's method minimises that, whatever the scale
// of the features or C. Once a step gains little beside the second term, α becomes p, and σ grows. Every p is feasible
// for the dual, and the gap is
//
//     Σ C (slack − p·u) + ½‖w − v‖².
//
// The first term is the complementarity, which only new multipliers lessen. The second is the Newton steps' to close.
#pragma once

#include "learners/newton/direction.hpp"
#include "learners/newton/smoothed_l1.hpp"

namespace ssvm {

/// One that suits a start with these violations.
double first_sigma(const Vector& violations);

class AugmentedLagrangian {
 public:
  /// The constraints must outlive it.
  AugmentedLagrangian(const Constraints& constraints, bool is_squared, const Cancellation& cancellation)
      : constraints_(constraints),
        projection_(constraints, is_squared),
        l1_(constraints),
        directions_(constraints, cancellation) {}
  void serialize(Archive& archive) {
    archive(projection_, l1_, risk_, primal_, sigma_, first_violation_, are_multipliers_due_, w_, v_, sums_);
  }

  /// With no multipliers, and a σ that suits the violations at w.
  void start(Vector w);
  /// After a change of the constraints.
  void resume(Vector w, Vector multipliers, double sigma);
  /// One Newton step, with new multipliers if they are due and the gap needs them.
  void step(double wanted_gap);

  /// w, with the zeros that an L1 term is about to give it.
  Vector model() const { return l1_.sparse(w_); }
  const Vector& p() const { return projection_.p; }
  const Vector& v() const { return v_; }
  double sigma() const { return sigma_; }
  const GroupSums& sums() const { return sums_; }
  Vector gradient() const;
  /// These two are of the model.
  double risk() const { return risk_; }
  double primal() const { return primal_; }
  /// With a free intercept's part of v counted as 0.
  double dual() const { return sums_.gain - conjugate_of(constraints_, v_); }

 private:
  double squared_norm() const;
  void set_up(Vector multipliers, double sigma);
  void scale_sigma(double factor, double memory);
  bool soften_if_separable();
  void move(double length, double memory);
  void measure_model();
  double search_line(const Vector& direction, double decrement);

  const Constraints& constraints_;
  Projection projection_;
  SmoothedL1 l1_;
  DirectionFinder directions_;
  double sigma_ = 0;
  double first_violation_ = 0;  // the usual one at the start; 0 once there are multipliers
  bool are_multipliers_due_ = false;
  Vector w_, v_;
  GroupSums sums_;
  double risk_ = 0, primal_ = 0;
  Vector margins_;  // by constraint
};

}  // namespace ssvm
