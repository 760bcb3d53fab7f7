// The proximal centre remembers, ever more faintly, rows that are no longer support vectors. To drop them moves w,
// which may spoil a proof and take further rounds to make good. Where rows are nearly alike in the kernel's space they
// are not even faint, since weight passes among such rows at no cost.
#pragma once

#include <cmath>

#include "scoring/kernel_block.hpp"

namespace ssvm {

/// Drops from a kernel model the rows that the dual's v does not use, and computes its scores afresh.
class Pruning {
 public:
  /// Drops only the faint ones.
  void trim(KernelBlock& block, Vector& w, const Vector& v, double tolerance) const;
  /// For a model that may be the last. A small one loses them all, until that has failed for many passes. Otherwise
  /// each try drops less.
  void finish(KernelBlock& block, Vector& w, const Vector& v, double tolerance, double passes);

 private:
  double first_try_ = HUGE_VAL;  // in passes
  double faint_ = 0.01;          // times the tolerance and the mean coefficient
};

}  // namespace ssvm
