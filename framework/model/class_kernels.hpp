#pragma once

#include "scoring/kernels/kernel_basis.hpp"
#include "scoring/kernels/kernel_rows.hpp"
#include "scoring/weights.hpp"

namespace ssvm {

/// The kernel matrices of machines on the examples of some classes each.
class ClassKernels {
 public:
  /// `members` has each class's examples, of one row each. If the whole matrix takes at most `most_bytes`, the machines
  /// share it.
  ClassKernels(const Kernel& kernel, const ExampleRows& rows, const std::vector<Subset>& members,
               std::size_t most_bytes);

  /// Among the members of these classes, one class after another. It has the same bits whether it was shared or not.
  KernelRows of(const Subset& classes) const;

 private:
  Starts start_{0};  // of each class, among the rows of the basis
  SparseRows units_;
  std::vector<RowView> sources_;
  KernelBasis basis_;
  std::vector<double> diagonal_;
  Matrix whole_;
};

}  // namespace ssvm
