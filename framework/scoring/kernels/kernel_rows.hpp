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
    if (rows_[row] == nullptr) {
      if (made_ % rows_per_slab == 0) slabs_.emplace_back(rows_per_slab * length_);
      double* const values = &slabs_.back()[made_ % rows_per_slab * length_];
      fill_(row, values);
      rows_[row] = values;
      ++made_;
    }
    return rows_[row];
  }

  /// The matrix of some of the rows. Both this one and the list must outlive it.
  KernelRows among(std::span<const std::size_t> members) {
    std::vector<double> diagonal(members.size());
    std::ranges::transform(members, diagonal.begin(), [&](std::size_t i) { return diagonal_[i]; });
    const auto fill = [this, members](std::size_t k, double* values) {
      const double* const row = (*this)[members[k]];
      std::ranges::transform(members, values, [&](std::size_t j) { return row[j]; });
    };
    return {std::move(diagonal), padded(members.size() + 1), fill};
  }

 private:
  static constexpr std::size_t rows_per_slab = 16;

  std::vector<double> diagonal_;
  std::size_t length_;
  Fill fill_;
  std::vector<const double*> rows_;
  std::vector<Vector> slabs_;
  std::size_t made_ = 0;
};

/// The kernel matrix of a fit's examples, which have one row each.
struct GramMatrix {
  KernelRows rows;
  std::vector<double> growth;  // of each row's rounding errors, as growth_in_kernel() gives it
};

}  // namespace ssvm
