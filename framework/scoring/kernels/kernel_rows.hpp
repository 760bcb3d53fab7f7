#pragma once

#include <functional>
#include <utility>

#include "scoring/vector.hpp"

namespace ssvm {

/// A small kernel matrix whose rows are made when they are first read. A solver reads few beyond those of the support
/// vectors.
class KernelRows {
 public:
  /// Writes a row's values, and may write as many as `length`.
  using Fill = std::function<void(std::size_t row, double* values)>;

  /// `length` is a multiple of SSVM_LANES.
  KernelRows(std::vector<double> diagonal, std::size_t length, Fill fill)
      : diagonal_(std::move(diagonal)), length_(length), fill_(std::move(fill)), rows_(diagonal_.size()) {}

  const std::vector<double>& diagonal() const { return diagonal_; }

  const double* operator[](std::size_t row) {
    if (rows_[row].empty()) {
      rows_[row].resize(length_);
      fill_(row, rows_[row].data());
    }
    return rows_[row].data();
  }

 private:
  std::vector<double> diagonal_;
  std::size_t length_;
  Fill fill_;
  std::vector<Vector> rows_;
};

}  // namespace ssvm
