#include "scoring/kernel_simd.hpp"

#include <ssvm/abi.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "scoring/kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scoring/kernel_simd.cpp"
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

HWY_INLINE Lanes power(Lanes base, unsigned exponent) {
  Lanes result = hn::Set(tag, 1);
  for (; exponent != 0; exponent /= 2, base = hn::Mul(base, base)) {
    if (exponent % 2 == 1) result = hn::Mul(result, base);
  }
  return result;
}

/// Replaces each x, from −1000 to 0, with 2^x, to about 15 digits. On few features this is much of a
/// kernel value's cost, and one vector at a time would spend most of that waiting on its own results.
template <std::size_t Vectors>
HWY_INLINE void exp2(double* x, double offset) {
  constexpr auto taylor = [] {
    std::array<double, 13> terms{1};
    for (std::size_t k = 1; k < terms.size(); ++k) terms[k] = terms[k - 1] * std::numbers::ln2 / static_cast<double>(k);
    return terms;
  }();
  // Adding this rounds x to a whole number, which then stands in the lowest bits.
  const Lanes shift = hn::Set(tag, 0x1.8p52);
  const auto whole = [&](std::size_t v) HWY_ATTR { return hn::Add(hn::LoadU(tag, x + v * lanes), shift); };
  Lanes rest[Vectors];
  Lanes sum[Vectors];
  for (std::size_t v = 0; v < Vectors; ++v) {
    rest[v] = hn::Sub(hn::LoadU(tag, x + v * lanes), hn::Sub(whole(v), shift));
    sum[v] = hn::Set(tag, taylor.back());
  }
  for (std::size_t k = taylor.size() - 1; k-- > 0;) {
    for (std::size_t v = 0; v < Vectors; ++v) sum[v] = hn::MulAdd(sum[v], rest[v], hn::Set(tag, taylor[k]));
  }
  const hn::RebindToUnsigned<decltype(tag)> bits;
  for (std::size_t v = 0; v < Vectors; ++v) {
    const auto scaled = hn::Add(hn::BitCast(bits, sum[v]), hn::ShiftLeft<52>(hn::BitCast(bits, whole(v))));
    hn::StoreU(hn::Add(hn::BitCast(tag, scaled), hn::Set(tag, offset)), tag, x + v * lanes);
  }
}

void apply_kernel(const Kernel kernel, double norm, const double* norms, double* dots, std::size_t count) {
  const auto transform = [&](double offset, const auto& function) HWY_ATTR {
    for (std::size_t j = 0; j < count; j += lanes) {
      const Lanes dot = hn::LoadU(tag, dots + j);
      const Lanes both = hn::Add(hn::Set(tag, norm), hn::LoadU(tag, norms + j));
      const Lanes squared_distance = hn::Max(hn::MulAdd(hn::Set(tag, -2), dot, both), hn::Zero(tag));
      hn::StoreU(hn::Add(function(dot, squared_distance), hn::Set(tag, offset)), tag, dots + j);
    }
  };
  switch (kernel.kind) {
    case Kernel::Kind::rbf: {
      transform(0, [&](Lanes, Lanes squared_distance) HWY_ATTR {
        // Smaller values would make denormal products, which are slow.
        return hn::Max(hn::Mul(hn::Set(tag, -kernel.gamma * std::numbers::log2e), squared_distance),
                       hn::Set(tag, -700));
      });
      constexpr std::size_t together = 8;
      std::size_t j = 0;
      for (; j + together * lanes <= count; j += together * lanes) exp2<together>(dots + j, kernel.offset);
      for (; j < count; j += lanes) exp2<1>(dots + j, kernel.offset);
      return;
    }
    case Kernel::Kind::polynomial:
      return transform(kernel.offset, [&](Lanes dot, Lanes) HWY_ATTR {
        return power(hn::MulAdd(hn::Set(tag, kernel.gamma), dot, hn::Set(tag, kernel.coef0)), kernel.degree);
      });
    case Kernel::Kind::negative_distance:
      return transform(kernel.offset,
                       [](Lanes, Lanes squared_distance) HWY_ATTR { return hn::Neg(hn::Sqrt(squared_distance)); });
    default:
      return transform(kernel.offset, [](Lanes dot, Lanes) HWY_ATTR { return dot; });
  }
}

void add_scaled_vector(double a, const double* HWY_RESTRICT x, double* HWY_RESTRICT y, std::size_t size) {
  for (std::size_t j = 0; j < size; j += lanes) {
    hn::StoreU(hn::MulAdd(hn::Set(tag, a), hn::LoadU(tag, x + j), hn::LoadU(tag, y + j)), tag, y + j);
  }
}

}  // namespace
}  // namespace ssvm::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ssvm {
namespace simd {

HWY_EXPORT(panel_products);
HWY_EXPORT(apply_kernel);
HWY_EXPORT(add_scaled_vector);

void multiply_panel(std::span<const RowView> queries, const double* panel, std::size_t width, double* const* out,
                    std::size_t at) {
  HWY_DYNAMIC_DISPATCH(panel_products)(queries, panel, width, out, at);
}

void add_scaled(double a, const double* x, double* y, std::size_t size) {
  HWY_DYNAMIC_DISPATCH(add_scaled_vector)(a, x, y, size);
}

}  // namespace simd

void Kernel::apply(double squared_norm, const double* squared_norms, double* dots, std::size_t count) const {
  using namespace simd;
  HWY_DYNAMIC_DISPATCH(apply_kernel)(*this, squared_norm, squared_norms, dots, count);
}

}  // namespace ssvm
#endif
