#pragma once

#include <mutex>

#include "scoring/kernels/kernel_basis.hpp"
#include "scoring/kernels/kernel_rows.hpp"
#include "scoring/weights.hpp"

namespace ssvm {

/// The kernel matrices of machines on the examples of some classes each.
class ClassKernels {
 public:
  /// `members` has each class's examples, of one row each. The machines share the values within each class, if
  /// those take at most `most_bytes`.
  ClassKernels(const Kernel& kernel, const ExampleRows& rows, const std::vector<Subset>& members,
               std::size_t most_bytes);

  /// Among the members of these classes, one class after another. It has the same bits whether it was shared or not.
  GramMatrix of(const Subset& classes) const;

 private:
  /// A row's values against its own class, which every machine on that class needs.
  struct OwnValues {
    std::once_flag once;
    Vector values;
  };

  /// One row's values against the members of a class. They may be put in `buffer`.
  const double* against_class(std::size_t place, std::size_t c, Vector& buffer) const;

  Starts start_{0};  // of each class, among all the members
  SparseRows units_;
  std::vector<RowView> sources_;
  std::vector<double> diagonal_, growth_;
  std::vector<KernelBasis> bases_;  // one for each class
  mutable std::vector<OwnValues> own_values_;
};

}  // namespace ssvm
