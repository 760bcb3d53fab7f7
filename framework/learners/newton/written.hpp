#pragma once

#include "learners/newton/constraints.hpp"

namespace ssvm {

/// Constraints whose normals are written out as sparse rows. Their variables are some tables of w, one after another.
class WrittenConstraints : public Constraints {
 public:
  /// The penalties and any thresholds are of all of w.
  WrittenConstraints(std::vector<WeightTable> parts, const Vector& all_penalties, const Vector& all_thresholds);
  WrittenConstraints(const WrittenConstraints&) = delete;
  WrittenConstraints& operator=(const WrittenConstraints&) = delete;

  /// How the Hessian over those parts is divided into blocks.
  static std::vector<WeightTable> tables_for(std::span<const WeightTable> parts);

  /// A vector like w, to which the caller adds the next constraint's normal. Only its parts count.
  Vector& normal() { return normal_; }
  /// The share is the constraint's α over its group's C, and the length at least that of the whole normal.
  void add(double offset, double share, double length);
  void end_group(double cost);
  /// Fills the constraints' arrays, and returns the shares in the same order.
  Vector finish();

  Vector variables_of(const Vector& w) const;
  void copy_to(const Vector& variables, Vector& w) const;

 private:
  struct Member {
    double offset, share, length;
  };

  void find_shift_invariance();

  std::vector<WeightTable> parts_;
  Vector normal_;
  SparseRows rows_;
  std::vector<Member> members_;
  Starts group_starts_{0};
  std::unique_ptr<Normals> normals_;
};

}  // namespace ssvm
