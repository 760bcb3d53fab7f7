#pragma once

#include "learners/newton/projection.hpp"
#include "support/cancellation.hpp"

namespace ssvm {

/// ½ Σ v²/λ, in which a free intercept's part of v counts as 0.
double conjugate_of(const Constraints& constraints, const Vector& v);

/// Finds Newton directions by conjugate gradients, over the groups whose p changes with w.
class DirectionFinder {
 public:
  DirectionFinder(const Constraints& constraints, Cancellation cancellation)
      : constraints_(constraints), cancellation_(std::move(cancellation)), blocks_(constraints.tables) {}

  /// The diagonal is the regulariser's part of the Hessian. What the direction leaves of the gradient adds at most
  /// `most_residual` to the gap.
  Vector find(const Projection& projection, Vector diagonal, const Vector& gradient, double most_residual);

 private:
  void prepare(const Projection& projection, bool needs_products);
  void keep_only(const Subset& free, const Jacobians& all);
  Vector times_hessian(const Vector& x) const;

  const Constraints& constraints_;
  Cancellation cancellation_;
  BlockHessian blocks_;
  Vector diagonal_;  // the regulariser's part of the Hessian
  // Those of all groups, or the copies for the free ones if those are few.
  const Normals* normals_ = nullptr;
  const Jacobians* jacobians_ = nullptr;
  std::unique_ptr<Normals> free_normals_;
  Jacobians free_jacobians_;
};

}  // namespace ssvm
