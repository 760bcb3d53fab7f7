// A row that has left the dual's v keeps a coefficient in w, through the proximal centre, which only decays. Dropping
// the row moves w, and may widen the gap again. Where rows are nearly equal in the kernel's space, such coefficients
// need not even be small, since weight passes among those rows at no cost.
#pragma once

#include <cmath>

#include "scoring/kernels/kernel_block.hpp"

namespace ssvm {

/// Drops from a kernel model the rows that the dual's v does not use, and computes its scores afresh.
class Pruning {
 public:
  /// Drops only those whose coefficients are negligible.
  void trim(KernelBlock& block, Vector& w, const Vector& v, double tolerance) const;
  /// For a model that may be the last. A small one loses them all, until that has failed for many passes. Otherwise
  /// each try drops less.
  void finish(KernelBlock& block, Vector& w, const Vector& v, double tolerance, double passes);

 private:
  double first_try_ = HUGE_VAL;  // in passes
  double negligible_ = 0.01;     // times the tolerance and the mean coefficient
};

}  // namespace ssvm
