// The proof needs a kernel that is symmetric and positive semi-definite on the training rows.
#pragma once

#include <optional>

#include "scoring/kernels/kernel.hpp"
#include "support/random.hpp"

namespace ssvm {

/// The first entry (i, j) that differs from (j, i) by more than rounding. `roundings` has that of each row's entries.
std::optional<std::pair<std::size_t, std::size_t>> first_asymmetry(const Matrix& matrix,
                                                                   std::span<const double> roundings);
/// The last row of the smallest leading block that has a negative eigenvalue, once `shifts` is added to the diagonal.
std::optional<std::size_t> first_indefinite_row(Matrix matrix, std::span<const double> shifts);

/// A kernel's matrix on some rows, tested to within the rounding of values that have been computed.
class SampledKernel {
 public:
  /// Takes all the rows, or a random choice of `most`.
  SampledKernel(const Kernel& kernel, const Rows& rows, std::size_t most, Random& random);

  std::size_t size() const { return values_.rows; }
  /// These describe a fault, if there is one. They name a row by its number among all the rows, from 0.
  std::optional<std::string> asymmetry() const;
  std::optional<std::string> indefiniteness() const;

 private:
  std::vector<std::size_t> chosen_;
  Matrix values_;
  std::vector<double> roundings_;
};

}  // namespace ssvm
