// The inner loops of kernel blocks. Every product is summed in the order of the features, so a value
// has the same bits whichever rows it is computed beside.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <ssvm/views.hpp>

#include "scoring/kernels/kernel.hpp"

namespace ssvm::simd {

/// A panel holds this many rows, dense and transposed: one line of values per feature.
inline constexpr std::size_t panel_rows = SSVM_PANEL_ROWS;

/// Some panels, one after another.
struct Panels {
  const double* values;
  std::size_t rows, width;
};

/// So many queries meet a part of a panel while it is in the first-level cache.
inline constexpr std::size_t most_queries = 48;

/// out[q][j] = queries[q] · (row j of the panels).
void multiply_panels(std::span<const RowView> queries, const Panels& panels, double* const* out);

/// A panel of bytes has lines as long as one of doubles.
inline constexpr std::size_t byte_panel_rows = sizeof(double) * panel_rows;

/// The sum of some of the panel's lines, which must fit a byte. The size of `out` is a multiple of SSVM_LANES.
void add_up_lines(std::span<const std::uint32_t> lines, const std::uint8_t* panel, std::span<double> out);

/// A squared distance from norms and a dot product is trusted until it has lost this factor, 8 bits, by cancelling.
inline constexpr double most_cancellation = 256;

/// `norms` is ‖x‖² + ‖z‖². Squared distances below `resolution` need only be accurate beside that.
inline bool is_accurate(double squared_distance, double norms, double resolution) {
  return norms < most_cancellation * std::max(squared_distance, resolution);
}

/// Replaces each x·z with ‖x − z‖², given the squared norms. Returns whether all are accurate.
bool to_squared_distances(double norm, const double* norms, double resolution, std::span<double> dots);

/// x ← −√x.
void to_negative_roots(std::span<double> values);
void add_constant(double constant, std::span<double> values);

/// scores(column, ·) += value · x for each term, where x is whole panels long. Meanwhile as many numbers at `ahead` are
/// brought into the cache, so that memory does not idle while the terms are added.
void add_to_columns(std::span<const Coefficient> terms, std::span<const double> x, const Table& scores,
                    const double* ahead);

}  // namespace ssvm::simd
