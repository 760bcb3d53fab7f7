#include "tiles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tiles.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tiles::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, SSVM_LANES> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
using Lanes = hn::Vec<decltype(tag)>;
/// Stands in for a divisor of 0, whose dividend is 0 too.
constexpr double tiny = std::numeric_limits<double>::min();

/// Replaces each x with 2^(scale · x), to about 15 digits, for scale · x ≤ 0. On few features this is much of
/// a kernel value's cost, and one vector at a time would spend most of that waiting on its own results.
template <std::size_t Vectors>
HWY_INLINE void exp2(double* x, double scale) {
  constexpr auto taylor = [] {
    std::array<double, 13> terms{1};
    for (std::size_t k = 1; k < terms.size(); ++k) terms[k] = terms[k - 1] * std::numbers::ln2 / static_cast<double>(k);
    return terms;
  }();
  // Adding this rounds x to a whole number, which then stands in the lowest bits.
  const Lanes shift = hn::Set(tag, 0x1.8p52);
  // Smaller values would make denormal products, which are slow.
  const Lanes least_exponent = hn::Set(tag, -700);
  Lanes rest[Vectors];
  Lanes sum[Vectors];
  for (std::size_t v = 0; v < Vectors; ++v) {
    const Lanes exponent = hn::Max(hn::Mul(hn::Set(tag, scale), hn::LoadU(tag, x + v * lanes)), least_exponent);
    const Lanes whole = hn::Add(exponent, shift);
    hn::StoreU(whole, tag, x + v * lanes);
    rest[v] = hn::Sub(exponent, hn::Sub(whole, shift));
    sum[v] = hn::Set(tag, taylor.back());
  }
  for (std::size_t k = taylor.size() - 1; k-- > 0;) {
    for (std::size_t v = 0; v < Vectors; ++v) sum[v] = hn::MulAdd(sum[v], rest[v], hn::Set(tag, taylor[k]));
  }
  const hn::RebindToUnsigned<decltype(tag)> bits;
  for (std::size_t v = 0; v < Vectors; ++v) {
    const auto whole = hn::BitCast(bits, hn::LoadU(tag, x + v * lanes));
    const auto scaled = hn::Add(hn::BitCast(bits, sum[v]), hn::ShiftLeft<52>(whole));
    hn::StoreU(hn::BitCast(tag, scaled), tag, x + v * lanes);
  }
}

void decay_values(const ssvm::Tile& tile, double gamma) {
  constexpr std::size_t together = 8;
  const double scale = -gamma * std::numbers::log2e;
  for (std::size_t q = 0; q < tile.query_count; ++q) {
    double* const values = tile.values[q];
    std::size_t j = 0;
    for (; j + together * lanes <= tile.length; j += together * lanes) exp2<together>(values + j, scale);
    for (; j < tile.length; j += lanes) exp2<1>(values + j, scale);
  }
}

HWY_INLINE Lanes power(Lanes base, unsigned exponent) {
  Lanes result = hn::Set(tag, 1);
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 == 1) result = hn::Mul(result, base);
    base = hn::Mul(base, base);
  }
  return result;
}

void raise_values(const ssvm::Tile& tile, double gamma, double coef0, unsigned degree) {
  const std::size_t length = tile.length;
  for (std::size_t q = 0; q < tile.query_count; ++q) {
    double* const values = tile.values[q];
    for (std::size_t j = 0; j < length; j += lanes) {
      const Lanes base = hn::MulAdd(hn::Set(tag, gamma), hn::LoadU(tag, values + j), hn::Set(tag, coef0));
      hn::StoreU(power(base, degree), tag, values + j);
    }
  }
}

void divide_values(const ssvm::Tile& tile) {
  for (std::size_t q = 0; q < tile.query_count; ++q) {
    double* const values = tile.values[q];
    const Lanes own_length = hn::Set(tag, std::sqrt(tile.query_norms[q]));
    for (std::size_t j = 0; j < tile.length; j += lanes) {
      const Lanes lengths = hn::Mul(own_length, hn::Sqrt(hn::LoadU(tag, tile.row_norms + j)));
      hn::StoreU(hn::Div(hn::LoadU(tag, values + j), hn::Max(lengths, hn::Set(tag, tiny))), tag, values + j);
    }
  }
}

template <Term Which>
HWY_INLINE Lanes term_of(double entry, Lanes z) {
  if constexpr (Which == Term::absolute_difference) return hn::Abs(hn::Sub(hn::Set(tag, entry), z));
  z = hn::Max(z, hn::Zero(tag));
  const Lanes x = hn::Set(tag, std::max(entry, 0.0));
  if constexpr (Which == Term::minimum) return hn::Min(x, z);
  if (!(entry > 0)) return z;
  const Lanes difference = hn::Sub(x, z);
  return hn::Div(hn::Mul(difference, difference), hn::Add(x, z));
}

/// One query against the rows of one panel.
template <Term Which>
HWY_INLINE void sum_over_panel(ssvm::Row query, const double* panel, std::size_t width, double* out) {
  constexpr std::size_t vectors = std::min<std::size_t>(8, SSVM_PANEL_ROWS / lanes);
  for (std::size_t from = 0; from < SSVM_PANEL_ROWS; from += vectors * lanes) {
    Lanes sums[vectors];
    for (Lanes& sum : sums) sum = hn::Zero(tag);
    const auto add = [&](std::size_t column, double entry) HWY_ATTR {
      const double* const line = panel + column * SSVM_PANEL_ROWS + from;
      for (std::size_t v = 0; v < vectors; ++v)
        sums[v] = hn::Add(sums[v], term_of<Which>(entry, hn::LoadU(tag, line + v * lanes)));
    };
    // A minimum is 0 wherever the query has no entry.
    const auto add_zeros = [&](std::size_t first, std::size_t end) HWY_ATTR {
      if constexpr (Which == Term::minimum) return;
      for (std::size_t column = first; column < end; ++column) add(column, 0);
    };
    std::size_t next = 0;
    for (std::size_t k = 0; k < query.size; ++k) {
      add_zeros(next, query.column[k]);
      add(query.column[k], query.value[k]);
      next = query.column[k] + 1;
    }
    add_zeros(next, width);
    for (std::size_t v = 0; v < vectors; ++v) hn::StoreU(sums[v], tag, out + from + v * lanes);
  }
}

template <Term Which>
void sum_over_panels(const ssvm::Tile& tile) {
  for (std::size_t j = 0; j < tile.length; j += SSVM_PANEL_ROWS) {
    for (std::size_t q = 0; q < tile.query_count; ++q)
      sum_over_panel<Which>(tile.queries[q], tile.panels + j * tile.width, tile.width, tile.values[q] + j);
  }
}

void sum_values(Term term, const ssvm::Tile& tile) {
  if (term == Term::absolute_difference) return sum_over_panels<Term::absolute_difference>(tile);
  if (term == Term::chi_squared) return sum_over_panels<Term::chi_squared>(tile);
  sum_over_panels<Term::minimum>(tile);
}

}  // namespace tiles::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiles {

HWY_EXPORT(decay_values);
HWY_EXPORT(raise_values);
HWY_EXPORT(divide_values);
HWY_EXPORT(sum_values);

void decay(const ssvm::Tile& tile, double gamma) { HWY_DYNAMIC_DISPATCH(decay_values)(tile, gamma); }

void raise(const ssvm::Tile& tile, double gamma, double coef0, unsigned degree) {
  HWY_DYNAMIC_DISPATCH(raise_values)(tile, gamma, coef0, degree);
}

void divide_by_lengths(const ssvm::Tile& tile) { HWY_DYNAMIC_DISPATCH(divide_values)(tile); }

double sum(Term term, ssvm::Row a, ssvm::Row b) {
  return ssvm::sum_over_columns(a, b, [term](double x, double z) {
    if (term == Term::absolute_difference) return std::abs(x - z);
    x = std::max(x, 0.0);
    z = std::max(z, 0.0);
    if (term == Term::minimum) return std::min(x, z);
    return x > 0 ? (x - z) * (x - z) / (x + z) : z;
  });
}

void fill_with_sums(Term term, const ssvm::Tile& tile) {
  if (tile.panels != nullptr) return HWY_DYNAMIC_DISPATCH(sum_values)(term, tile);
  ssvm::fill_by_pairs(tile, [term](ssvm::Row a, ssvm::Row b) { return sum(term, a, b); });
}

}  // namespace tiles
#endif
