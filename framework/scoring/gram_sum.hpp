#pragma once

#include "data/rows.hpp"
#include "scoring/vector.hpp"

namespace ssvm {

/// A sum of outer products xxᵀ with positive weights.
class GramSum {
 public:
  explicit GramSum(std::size_t size);

  /// Of a row, with a 1 as the last entry if it `has_intercept`.
  void add(double weight, RowView row, bool has_intercept);
  /// Of every `stride`-th value.
  void add(double weight, const double* values, std::size_t stride);
  /// Returns the sum in the lower triangle of a padded square, and starts the next one from 0.
  Matrix take();

  /// What a row of so many entries costs, in the time of a multiplication in sparse code.
  static double work(double entries, double size);

 private:
  double* next_row();
  void flush();

  std::size_t size_;
  Matrix sum_;
  Matrix waiting_;  // dense rows, which are multiplied many at a time
  std::size_t waiting_count_ = 0;
  // The latest row that was given with its zeros, without them.
  std::vector<std::uint32_t> columns_;
  std::vector<double> entries_;
};

}  // namespace ssvm
