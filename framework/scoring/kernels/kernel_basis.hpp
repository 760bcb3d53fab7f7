#pragma once

#include <span>
#include <vector>

#include "data/rows.hpp"
#include "scoring/kernels/indicator_panels.hpp"
#include "scoring/kernels/kernel.hpp"
#include "scoring/kernels/kernel_cache.hpp"
#include "scoring/vector.hpp"
#include "support/cancellation.hpp"

namespace ssvm {

/// Rows laid out for computing their kernel values against many others, in fixed tiles on all cores.
/// Fairly dense rows become transposed panels for matrix products, and panels of bytes too if they are indicators. Very
/// sparse ones become an inverted index.
class KernelBasis {
 public:
  /// What the rows point to must outlive the basis.
  KernelBasis(Kernel kernel, std::vector<RowView> rows, std::size_t width);
  /// Some of another's rows, laid out as they are there, since the two layouts round differently.
  KernelBasis(const KernelBasis& whole, std::span<const std::uint32_t> members);

  /// The number of rows, padded: the length of every row of kernel values.
  std::size_t length() const { return norms_.size(); }
  static std::size_t length_for(std::size_t rows);
  double squared_norm_of(std::size_t row) const { return norms_[row]; }

  /// Row q of the result holds K(queries[q], ·).
  Matrix values(std::span<const RowView> queries) const;
  /// One such row, on this thread.
  void values(RowView query, double* out) const;

  /// scores[column · length() + j] += value · K(queries[row], row j), for coefficients sorted by row. This leaves out
  /// the kernel's offset, as the cache does. If it is cancelled, the scores are of no more use.
  void accumulate(std::span<const RowView> queries, std::span<const Coefficient> coefficients, double* scores,
                  const Cancellation& cancellation, KernelCache::Use cache = {}) const;
  /// Adds what accumulate() has left out.
  void add_offset(std::span<const Coefficient> coefficients, double* scores) const;
  /// Gives a cached row's values at some of the rows, if it is there.
  bool read(const KernelCache& cache, std::size_t row, std::span<const std::uint32_t> members, double* out) const;

 private:
  struct Posting {
    std::uint32_t feature, row;
    double value;
  };
  /// Where the dot products of some queries come from.
  enum class Layout : std::uint8_t { indicators, panels, postings };
  struct Queries;

  void build(bool has_panels);
  void build_tile(std::size_t tile);
  std::size_t tile_count() const;
  std::size_t tile_length(std::size_t tile) const;
  Layout layout_for(std::span<const RowView> queries) const;
  /// Fills out[i] with one tile of the dot products of queries[i].
  void multiply(Layout layout, std::span<const RowView> queries, double* const* out, std::size_t tile) const;
  void multiply_postings(RowView query, double* out, std::size_t tile) const;
  /// Fills out[i] with one tile of the kernel values of queries[i], whose squared norm is norms[i].
  void compute(Layout layout, const RowView* queries, const double* norms, std::span<double* const> out,
               std::size_t tile) const;
  void accumulate_group(std::span<const RowView> queries, std::span<const Coefficient> coefficients, double* scores,
                        const Cancellation& cancellation, KernelCache::Use cache) const;

  Kernel kernel_;  // with no offset
  double offset_;
  std::vector<RowView> rows_;
  std::size_t width_;
  Vector norms_;
  Vector panels_;
  IndicatorPanels indicators_;                  // empty, or beside the panels, which serve other queries
  std::vector<std::vector<Posting>> postings_;  // for each tile, by feature; empty when there are panels
};

}  // namespace ssvm
