// The augmented Lagrangian smooths the L1 term as it does a slack. With a multiplier u, t|w| becomes the maximum over
// |q| ≤ t of q·w − (q − u)²/2σ, which q = u + σw attains once it is clipped. The weights at which it is not clipped are
// on their way to 0.
#pragma once

#include "learners/newton/projection.hpp"

namespace ssvm {

class SmoothedL1 {
 public:
  explicit SmoothedL1(const Constraints& constraints) : constraints_(constraints) {}
  void serialize(Archive& archive) { archive(sigmas_, multipliers_, q_); }

  /// Takes the multipliers that suit w and the constraints' v. σ is that of the slacks.
  void set_up(const Vector& w, const Vector& v, double sigma);
  void scale_sigma(double factor) { scale(factor, sigmas_); }
  void renew_multipliers() { multipliers_ = q_; }
  /// Finds q at w, takes it off v, and adds the term's part of the dual and of the gap to the sums.
  void move(const Vector& w, Vector& v, GroupSums& sums);
  /// Along a direction, so far from w.
  double slope(const Vector& w, const Vector& direction, double length) const;
  /// The diagonal of the regulariser's Hessian, with this term's.
  Vector curvatures() const;
  /// With zeros where q is not clipped.
  Vector sparse(Vector w) const;
  double value(const Vector& w) const;

 private:
  double q_at(std::size_t k, double variable) const;
  bool is_clipped(std::size_t k) const { return std::abs(q_[k]) >= constraints_.thresholds[k]; }

  const Constraints& constraints_;
  Vector sigmas_, multipliers_, q_;  // by weight; empty if there is no such term
};

}  // namespace ssvm
