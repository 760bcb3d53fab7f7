// The inner loops of kernel blocks. Every product is summed in the order of the features, so a value
// has the same bits whichever rows it is computed beside.
#pragma once

#include <span>

#include "data/rows.hpp"

namespace ssvm::simd {

/// A panel holds this many rows, dense and transposed: one line of values per feature.
inline constexpr std::size_t panel_rows = 32;

/// out[q][at + j] = queries[q] · (row j of the panel). A query with `width` entries is taken as dense.
void multiply_panel(std::span<const RowView> queries, const double* panel, std::size_t width, double* const* out,
                    std::size_t at);

/// y += a·x, for a size that is a multiple of SSVM_LANES.
void add_scaled(double a, const double* x, double* y, std::size_t size);

}  // namespace ssvm::simd
