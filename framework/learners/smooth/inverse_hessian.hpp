#pragma once

#include "scoring/vector.hpp"
#include "support/archive.hpp"

namespace ssvm {

/// The estimate of limited-memory BFGS (Liu and Nocedal, 1989): a diagonal matrix, corrected by the latest steps.
class InverseHessian {
 public:
  explicit InverseHessian(std::size_t memory) : memory_(memory) {}
  void serialize(Archive& archive) { archive(diagonal, pairs_, scale_); }

  /// Learns from a step, and the change that it has made in the gradient. Both vectors are used up, and hold stale
  /// numbers of the same length afterwards.
  void update(Vector& step, Vector& change);
  void forget() { pairs_.clear(); }
  /// The quasi-Newton step. Before any update, it is a step of length 1 in the diagonal's metric.
  void descend(const Vector& gradient, Vector& direction) const;

  Vector diagonal;  // only its proportions matter

 private:
  struct Pair {
    void serialize(Archive& archive) { archive(step, change, curvature); }

    Vector step, change;
    double curvature = 0;  // their product
  };

  /// xᵀ · diagonal · x.
  double squared_length(const Vector& x) const;

  std::size_t memory_;
  std::vector<Pair> pairs_;  // the oldest first
  double scale_ = 0;         // of the diagonal, to fit the latest pair
};

}  // namespace ssvm
