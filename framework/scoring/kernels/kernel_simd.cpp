#include "scoring/kernels/kernel_simd.hpp"

#include <ssvm/abi.h>

#include <algorithm>
#include <array>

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

/// A `Queries` × `Vectors` tile of the product in registers. Several queries must all be dense.
template <std::size_t Queries, std::size_t Vectors>
HWY_INLINE void multiply_tile(const RowView* queries, const double* panel, double* const* out, std::size_t at) {
  for (std::size_t from = 0; from < panel_rows; from += Vectors * lanes) {
    Lanes sums[Queries][Vectors];
    for (auto& row : sums) {
      for (Lanes& sum : row) sum = hn::Zero(tag);
    }
    for (std::size_t k = 0; k < queries->size; ++k) {
      const double* const line = panel + (Queries > 1 ? k : queries->column[k]) * panel_rows + from;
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

void panel_products(std::span<const RowView> queries, const double* panel, std::size_t width, double* const* out,
                    std::size_t at) {
  constexpr std::size_t together = 4;
  const auto is_dense = [&](const RowView& row) { return row.size == width; };
  for (std::size_t q = 0; q < queries.size();) {
    if (q + together <= queries.size() && std::ranges::all_of(queries.subspan(q, together), is_dense)) {
      multiply_tile<together, (lanes == 8 ? 4 : 2)>(&queries[q], panel, out + q, at);
      q += together;
    } else {
      multiply_tile<1, (lanes == 8 ? 4 : 8)>(&queries[q], panel, out + q, at);
      ++q;
    }
  }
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

void multiply_panel(std::span<const RowView> queries, const double* panel, std::size_t width, double* const* out,
                    std::size_t at) {
  HWY_DYNAMIC_DISPATCH(panel_products)(queries, panel, width, out, at);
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
