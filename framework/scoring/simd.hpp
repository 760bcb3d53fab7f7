// The inner loops of linear scoring, compiled for each instruction set and chosen at run time.
#pragma once

#include <span>

#include "data/rows.hpp"
#include "scoring/vector.hpp"

namespace ssvm::simd {

/// Weights with one padded row per feature, and a row that is added to every product (or null).
struct WeightView {
  const double* values;
  const double* intercept;
  std::size_t stride;
};

/// out = rows[first, last) · weights, with the weights' stride.
void multiply(const Rows& rows, std::size_t first, std::size_t last, WeightView weights, double* out);

/// Only the chosen entries of that product; their rows count from `first`.
void gather(const Rows& rows, std::size_t first, std::span<const Entry> entries, WeightView weights, double* out);

/// weights += Σ amount · (row ⊗ column) over the entries.
void scatter(const Rows& rows, std::size_t first, std::span<const Entry> entries, const double* amounts,
             double* weights, std::size_t stride);

/// column += amount · row.
void add_row(RowView row, double amount, double* column, std::size_t stride);
/// weights += row ⊗ amounts, for a stride that is a multiple of SSVM_LANES.
void add_outer(RowView row, const double* amounts, double* weights, std::size_t stride);

/// Adds a multiple of each row of `from` to the row of the weights that is listed for it.
void add_to_rows(std::span<const std::uint32_t> rows, double factor, const double* from, double* weights,
                 std::size_t stride);

/// Adds XᵀX to the lower triangle of a square, and some of it to the rest. X has so many rows, and as many columns as
/// its stride, which is a multiple of SSVM_LANES.
void add_gram(const Table& x, std::size_t rows, const Table& gram);

void axpby(double a, const double* x, double b, double* y, std::size_t size);
double dot(const double* x, const double* y, std::size_t size);

/// The absolute values of a table's entries, but for those that are 0 or not finite.
struct Sizes {
  double least, most;  // ∞ and 0 if there are none
};
Sizes sizes(const Table& table, std::size_t rows, std::size_t columns);

/// Σ value · dense[column · stride]. Four sums, so that each addition need not wait for the last.
inline double dot(RowView row, const double* dense, std::size_t stride = 1) {
  double sums[4] = {};
  std::size_t k = 0;
  for (; k + 4 <= row.size; k += 4) {
    for (std::size_t u = 0; u < 4; ++u) sums[u] += row.value[k + u] * dense[row.column[k + u] * stride];
  }
  for (; k < row.size; ++k) sums[0] += row.value[k] * dense[row.column[k] * stride];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace ssvm::simd
