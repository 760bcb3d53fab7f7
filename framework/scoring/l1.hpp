// The L1 term Σ t|w|, with a threshold t for each weight. All of these take an empty vector for no such term.
//
// It is the maximum of u·w over all |u| ≤ t. So the dual gains a variable u for each weight, and has v − u in the place
// of v. The best u leaves v soft-thresholded.
#pragma once

#include "scoring/vector.hpp"

namespace ssvm {

double l1_term(const Vector& thresholds, const Vector& w);
void soft_threshold(const Vector& thresholds, Vector& v);

/// For a solver that keeps w = step · (v − u) + some constant, and leaves u alone during a pass.
class L1Duals {
 public:
  /// The thresholds must outlive it.
  explicit L1Duals(const Vector& thresholds) : thresholds_(thresholds), u_(thresholds.size()) {}
  template <class Archive>
  void serialize(Archive& archive) {
    archive(u_);
  }

  /// Takes the best u, which makes w sparse.
  void improve(double step, Vector& w);
  void clear() { std::ranges::fill(u_, 0); }

 private:
  const Vector& thresholds_;
  Vector u_;
};

}  // namespace ssvm
