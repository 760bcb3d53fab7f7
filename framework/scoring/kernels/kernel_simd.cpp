#include "scoring/kernels/kernel_simd.hpp"

#include <ssvm/abi.h>

#include <algorithm>
#include <array>
#include <cassert>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scoring/kernels/kernel_simd.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ssvm::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, SSVM_LANES> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
using Lanes = hn::Vec<decltype(tag)>;

/// So many lines of a panel stay in the first-level cache while all the queries meet them.
constexpr std::size_t block_lines = 96;

/// Adds a block's part of the products, for `Queries` × `Vectors` of them at a time in registers. Several queries must
/// all have an entry in each of the block's columns.
template <std::size_t Queries, std::size_t Vectors>
HWY_INLINE void multiply_block(const RowView* queries, const double* panel, double* const* out, std::size_t at,
                               bool is_first) {
  for (std::size_t from = 0; from < panel_rows; from += Vectors * lanes) {
    Lanes sums[Queries][Vectors];
    for (std::size_t q = 0; q < Queries; ++q) {
      for (std::size_t v = 0; v < Vectors; ++v)
        sums[q][v] = is_first ? hn::Zero(tag) : hn::LoadU(tag, out[q] + at + from + v * lanes);
    }
    for (std::size_t k = 0; k < queries->size; ++k) {
      const std::size_t column = Queries > 1 ? queries->column[0] + k : queries->column[k];
      const double* const line = panel + column * panel_rows + from;
      for (std::size_t q = 0; q < Queries; ++q) {
        const Lanes value = hn::Set(tag, queries[q].value[k]);
        for (std::size_t v = 0; v < Vectors; ++v) {
          sums[q][v] = hn::MulAdd(value, hn::Load(tag, line + v * lanes), sums[q][v]);
        }
      }
    }
    for (std::size_t q = 0; q < Queries; ++q) {
      for (std::size_t v = 0; v < Vectors; ++v) hn::StoreU(sums[q][v], tag, out[q] + at + from + v * lanes);
    }
  }
}

/// The queries' entries in one block of columns.
struct QueryBlock {
  std::span<const RowView> queries;
  std::size_t first_column, columns;
};

/// Meanwhile the same lines of the panel `ahead` are brought into the cache, a few for each query.
HWY_INLINE void multiply_panel(const QueryBlock& block, const double* panel, const double* ahead, double* const* out,
                               std::size_t at) {
  constexpr std::size_t together = 6;
  const std::span<const RowView> queries = block.queries;
  const auto is_dense = [&](const RowView& row) { return row.size == block.columns; };
  const bool is_first = block.first_column == 0;
  const std::size_t share = ahead != nullptr ? block.columns * panel_rows / queries.size() : 0;
  for (std::size_t q = 0; q < queries.size();) {
    const bool are_dense =
        q + together <= queries.size() && std::ranges::all_of(queries.subspan(q, together), is_dense);
    const std::size_t next = q + (are_dense ? together : 1);
    for (std::size_t i = q * share; i < next * share; i += SSVM_LANES)
      __builtin_prefetch(ahead + block.first_column * panel_rows + i, 0, 2);
    if (are_dense) {
      multiply_block<together, (lanes == 8 ? 4 : 2)>(&queries[q], panel, out + q, at, is_first);
    } else {
      multiply_block<1, (lanes == 8 ? 4 : 8)>(&queries[q], panel, out + q, at, is_first);
    }
    q = next;
  }
}

void panel_products(std::span<const RowView> queries, const Panels& panels, double* const* out) {
  assert(queries.size() <= most_queries);
  std::array<RowView, most_queries> parts;
  for (std::size_t q = 0; q < queries.size(); ++q) parts[q] = {queries[q].column, queries[q].value, 0};
  // One query reads no line twice, and narrow panels are in the cache as a whole.
  const bool is_blocked = queries.size() > 1 && panels.width > block_lines;
  const std::size_t step = is_blocked ? block_lines : panels.width;
  std::size_t first = 0;
  do {
    const std::size_t end = std::min(first + step, panels.width);
    for (std::size_t q = 0; q < queries.size(); ++q) {
      RowView& part = parts[q];
      part.column += part.size;
      part.value += part.size;
      const std::uint32_t* const last = queries[q].column + queries[q].size;
      part.size = (end == panels.width ? last : std::lower_bound(part.column, last, end)) - part.column;
    }
    const QueryBlock block{std::span(parts).first(queries.size()), first, end - first};
    for (std::size_t at = 0; at < panels.rows; at += panel_rows) {
      const double* const panel = panels.values + at * panels.width;
      const bool has_next = is_blocked && at + panel_rows < panels.rows;
      multiply_panel(block, panel, has_next ? panel + panel_rows * panels.width : nullptr, out, at);
    }
    first = end;
  } while (first < panels.width);
}

void sum_of_lines(std::span<const std::uint32_t> lines, const std::uint8_t* panel, double* out, std::size_t count) {
  constexpr hn::CappedTag<std::uint8_t, sizeof(double) * SSVM_LANES> bytes;
  constexpr std::size_t step = hn::MaxLanes(bytes);
  constexpr std::size_t vectors = std::min<std::size_t>(8, byte_panel_rows / step);
  using Bytes = hn::Vec<decltype(bytes)>;
  alignas(64) std::array<std::uint8_t, byte_panel_rows> totals;
  for (std::size_t from = 0; from < count; from += vectors * step) {
    Bytes sums[vectors];
    for (Bytes& sum : sums) sum = hn::Zero(bytes);
    for (const std::uint32_t line : lines) {
      const std::uint8_t* const start = panel + line * byte_panel_rows + from;
      for (std::size_t v = 0; v < vectors; ++v) sums[v] = hn::Add(sums[v], hn::Load(bytes, start + v * step));
    }
    for (std::size_t v = 0; v < vectors; ++v) hn::Store(sums[v], bytes, &totals[from + v * step]);
  }
  const hn::Rebind<std::uint8_t, decltype(tag)> narrow;
  const hn::Rebind<std::int32_t, decltype(tag)> wide;
  for (std::size_t j = 0; j < count; j += lanes) {
    hn::StoreU(hn::PromoteTo(tag, hn::PromoteTo(wide, hn::Load(narrow, &totals[j]))), tag, out + j);
  }
}

bool distances_from_dots(double norm, const double* norms, double resolution, double* dots, std::size_t count) {
  auto accurate = hn::FirstN(tag, lanes);
  for (std::size_t j = 0; j < count; j += lanes) {
    const Lanes both = hn::Add(hn::Set(tag, norm), hn::LoadU(tag, norms + j));
    const Lanes distance = hn::Max(hn::MulAdd(hn::Set(tag, -2), hn::LoadU(tag, dots + j), both), hn::Zero(tag));
    hn::StoreU(distance, tag, dots + j);
    const Lanes trusted = hn::Mul(hn::Set(tag, most_cancellation), hn::Max(distance, hn::Set(tag, resolution)));
    accurate = hn::And(accurate, hn::Lt(both, trusted));
  }
  return hn::AllTrue(tag, accurate);
}

void negate_roots(double* values, std::size_t count) {
  for (std::size_t j = 0; j < count; j += lanes)
    hn::StoreU(hn::Neg(hn::Sqrt(hn::LoadU(tag, values + j))), tag, values + j);
}

void add_to_each(double constant, double* values, std::size_t count) {
  for (std::size_t j = 0; j < count; j += lanes)
    hn::StoreU(hn::Add(hn::LoadU(tag, values + j), hn::Set(tag, constant)), tag, values + j);
}

void add_terms(std::span<const Coefficient> terms, std::span<const double> x, const Table scores, const double* ahead) {
  constexpr std::size_t vectors = panel_rows / lanes;
  for (std::size_t at = 0; at < x.size(); at += panel_rows) {
    for (std::size_t j = 0; j < panel_rows; j += SSVM_LANES) __builtin_prefetch(ahead + at + j);
    Lanes values[vectors];
    for (std::size_t v = 0; v < vectors; ++v) values[v] = hn::LoadU(tag, &x[at + v * lanes]);
    for (const Coefficient& term : terms) {
      const Lanes factor = hn::Set(tag, term.value);
      double* const y = &scores(term.column, at);
      for (std::size_t v = 0; v < vectors; ++v) {
        hn::StoreU(hn::MulAdd(factor, values[v], hn::LoadU(tag, y + v * lanes)), tag, y + v * lanes);
      }
    }
  }
}

}  // namespace
}  // namespace ssvm::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ssvm::simd {

HWY_EXPORT(panel_products);
HWY_EXPORT(sum_of_lines);
HWY_EXPORT(distances_from_dots);
HWY_EXPORT(negate_roots);
HWY_EXPORT(add_to_each);
HWY_EXPORT(add_terms);

void multiply_panels(std::span<const RowView> queries, const Panels& panels, double* const* out) {
  HWY_DYNAMIC_DISPATCH(panel_products)(queries, panels, out);
}

void add_up_lines(std::span<const std::uint32_t> lines, const std::uint8_t* panel, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(sum_of_lines)(lines, panel, out.data(), out.size());
}

void add_to_columns(std::span<const Coefficient> terms, std::span<const double> x, const Table& scores,
                    const double* ahead) {
  HWY_DYNAMIC_DISPATCH(add_terms)(terms, x, scores, ahead);
}

bool to_squared_distances(double norm, const double* norms, double resolution, std::span<double> dots) {
  return HWY_DYNAMIC_DISPATCH(distances_from_dots)(norm, norms, resolution, dots.data(), dots.size());
}

void to_negative_roots(std::span<double> values) { HWY_DYNAMIC_DISPATCH(negate_roots)(values.data(), values.size()); }

void add_constant(double constant, std::span<double> values) {
  HWY_DYNAMIC_DISPATCH(add_to_each)(constant, values.data(), values.size());
}

}  // namespace ssvm::simd
#endif
