#include "scoring/simd.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scoring/simd.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ssvm::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, SSVM_LANES> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
using Lanes = hn::Vec<decltype(tag)>;

void mix_vectors(double a, const double* x, double b, double* y, std::size_t size) {
  std::size_t i = 0;
  for (; i + lanes <= size; i += lanes) {
    const Lanes kept = hn::Mul(hn::Set(tag, b), hn::LoadU(tag, y + i));
    hn::StoreU(hn::MulAdd(hn::Set(tag, a), hn::LoadU(tag, x + i), kept), tag, y + i);
  }
  for (; i < size; ++i) y[i] = a * x[i] + b * y[i];
}

double dot_vectors(const double* x, const double* y, std::size_t size) {
  Lanes even = hn::Zero(tag);
  Lanes odd = even;
  std::size_t i = 0;
  for (; i + 2 * lanes <= size; i += 2 * lanes) {
    even = hn::MulAdd(hn::LoadU(tag, x + i), hn::LoadU(tag, y + i), even);
    odd = hn::MulAdd(hn::LoadU(tag, x + i + lanes), hn::LoadU(tag, y + i + lanes), odd);
  }
  double sum = hn::GetLane(hn::SumOfLanes(tag, hn::Add(even, odd)));
  for (; i < size; ++i) sum += x[i] * y[i];
  return sum;
}

/// Whether the row's entries are those of the first columns, and enough of them for vector code.
HWY_INLINE bool is_contiguous(RowView row) {
  return row.size >= 2 * std::size_t{SSVM_LANES} && row.column[row.size - 1] == row.size - 1;
}

/// `Lines` cache lines of one row's scores, from column `from`, summed in registers.
template <std::size_t Lines>
HWY_INLINE void multiply_lines(RowView row, WeightView weights, std::size_t from, double* HWY_RESTRICT out) {
  constexpr std::size_t vectors = Lines * SSVM_LANES / lanes;
  // Enough independent sums to cover the latency of a multiply-add.
  constexpr std::size_t ways = vectors <= 2 ? 4 : vectors <= 4 ? 2 : 1;
  Lanes sums[ways][vectors];
  for (std::size_t v = 0; v < vectors; ++v) {
    for (std::size_t way = 0; way < ways; ++way) sums[way][v] = hn::Zero(tag);
    if (weights.intercept != nullptr) sums[0][v] = hn::LoadU(tag, weights.intercept + from + v * lanes);
  }
  const auto add = [&](std::size_t way, std::size_t k) HWY_ATTR {
    const double* const source = weights.values + row.column[k] * weights.stride + from;
    const Lanes value = hn::Set(tag, row.value[k]);
    for (std::size_t v = 0; v < vectors; ++v) {
      sums[way][v] = hn::MulAdd(value, hn::LoadU(tag, source + v * lanes), sums[way][v]);
    }
  };
  std::size_t k = 0;
  for (; k + ways <= row.size; k += ways) {
    for (std::size_t way = 0; way < ways; ++way) add(way, k + way);
  }
  for (; k < row.size; ++k) add(0, k);
  for (std::size_t v = 0; v < vectors; ++v) {
    for (std::size_t way = 1; way < ways; ++way) sums[0][v] = hn::Add(sums[0][v], sums[way][v]);
    hn::StoreU(sums[0][v], tag, out + v * lanes);
  }
}

constexpr std::size_t widest = 4 * std::size_t{SSVM_LANES};

/// Columns [from, from + width) of one row's scores, for a width up to `widest`.
HWY_INLINE void multiply_row(RowView row, WeightView weights, std::size_t from, std::size_t width, double* out) {
  switch ((width + SSVM_LANES - 1) / SSVM_LANES) {
    case 1:
      return multiply_lines<1>(row, weights, from, out);
    case 2:
      return multiply_lines<2>(row, weights, from, out);
    case 3:
      return multiply_lines<3>(row, weights, from, out);
    default:
      return multiply_lines<4>(row, weights, from, out);
  }
}

HWY_INLINE double one_score(RowView row, WeightView weights, std::size_t column) {
  const double sum = weights.stride == 1 && is_contiguous(row) ? dot_vectors(row.value, weights.values, row.size)
                                                               : dot(row, weights.values + column, weights.stride);
  return sum + (weights.intercept != nullptr ? weights.intercept[column] : 0);
}

void add_to_column(RowView row, double amount, double* column, std::size_t stride) {
  if (stride == 1 && is_contiguous(row)) return mix_vectors(amount, row.value, 1, column, row.size);
  for (std::size_t k = 0; k < row.size; ++k) column[row.column[k] * stride] += amount * row.value[k];
}

void multiply_rows(const Rows& rows, std::size_t first, std::size_t last, WeightView weights, double* out) {
  for (std::size_t r = first; r < last; ++r, out += weights.stride) {
    if (weights.stride == 1) {
      *out = one_score(rows[r], weights, 0);
      continue;
    }
    for (std::size_t from = 0; from < weights.stride; from += widest) {
      multiply_row(rows[r], weights, from, std::min(widest, weights.stride - from), out + from);
    }
  }
}

void gather_entries(const Rows& rows, std::size_t first, std::span<const Entry> entries, WeightView weights,
                    double* out) {
  HWY_ALIGN double scores[widest];
  for (std::size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
    // The entries of one row that one vector pass can reach.
    const std::uint32_t r = entries[begin].row();
    const std::size_t from = std::size_t{entries[begin].column()} / SSVM_LANES * SSVM_LANES;
    while (end < entries.size() && entries[end].row() == r && entries[end].column() < from + widest) ++end;
    if (end - begin == 1) {
      out[begin] = one_score(rows[first + r], weights, entries[begin].column());
      continue;
    }
    multiply_row(rows[first + r], weights, from, entries[end - 1].column() + 1 - from, scores);
    for (std::size_t i = begin; i < end; ++i) out[i] = scores[entries[i].column() - from];
  }
}

void scatter_entries(const Rows& rows, std::size_t first, std::span<const Entry> entries, const double* amounts,
                     double* weights, std::size_t stride) {
  const auto next_moved = [&](std::size_t i) {
    while (i < entries.size() && amounts[i] == 0) ++i;
    return i;
  };
  for (std::size_t i = next_moved(0); i < entries.size();) {
    const RowView row = rows[first + entries[i].row()];
    double* const one = weights + entries[i].column();
    const double amount = amounts[i];
    const std::size_t j = next_moved(i + 1);
    if (j == entries.size() || entries[j].row() != entries[i].row()) {
      add_to_column(row, amount, one, stride);
      i = j;
      continue;
    }
    // A row mostly moves weight from one column to another: do both in one walk.
    double* const other = weights + entries[j].column();
    const double other_amount = amounts[j];
    for (std::size_t k = 0; k < row.size; ++k) {
      const std::size_t at = row.column[k] * stride;
      const double value = row.value[k];
      one[at] += amount * value;
      other[at] += other_amount * value;
    }
    i = next_moved(j + 1);
  }
}

void add_outer_product(RowView row, const double* amounts, double* HWY_RESTRICT weights, std::size_t stride) {
  for (std::size_t from = 0; from < stride; from += lanes) {
    const Lanes factors = hn::LoadU(tag, amounts + from);
    if (hn::AllTrue(tag, hn::Eq(factors, hn::Zero(tag)))) continue;
    for (std::size_t k = 0; k < row.size; ++k) {
      double* const target = weights + row.column[k] * stride + from;
      hn::StoreU(hn::MulAdd(hn::Set(tag, row.value[k]), factors, hn::LoadU(tag, target)), tag, target);
    }
  }
}

void add_to_listed_rows(std::span<const std::uint32_t> rows, double factor, const double* from, double* weights,
                        std::size_t stride) {
  for (const std::uint32_t row : rows) {
    mix_vectors(factor, from, 1, weights + row * stride, stride);
    from += stride;
  }
}

/// Eight sums cover the latency of a multiply-add.
constexpr std::size_t gram_tile_rows = std::max<std::size_t>(lanes, 2);

/// A few rows of XᵀX, by one cache line of its columns, summed in registers.
HWY_INLINE void add_gram_tile(const Table& x, std::size_t rows, std::size_t i, std::size_t j, const Table& gram) {
  constexpr std::size_t vectors = SSVM_LANES / lanes;
  Lanes sums[gram_tile_rows][vectors];
  for (std::size_t r = 0; r < gram_tile_rows; ++r) {
    for (std::size_t v = 0; v < vectors; ++v) sums[r][v] = hn::LoadU(tag, &gram(i + r, j + v * lanes));
  }
  for (std::size_t k = 0; k < rows; ++k) {
    for (std::size_t r = 0; r < gram_tile_rows; ++r) {
      const Lanes value = hn::Set(tag, x(k, i + r));
      for (std::size_t v = 0; v < vectors; ++v)
        sums[r][v] = hn::MulAdd(value, hn::LoadU(tag, &x(k, j + v * lanes)), sums[r][v]);
    }
  }
  for (std::size_t r = 0; r < gram_tile_rows; ++r) {
    for (std::size_t v = 0; v < vectors; ++v) hn::StoreU(sums[r][v], tag, &gram(i + r, j + v * lanes));
  }
}

void add_lower_gram(const Table& x, std::size_t rows, const Table& gram) {
  // So many rows stay in the cache while all the tiles meet them.
  constexpr std::size_t together = 64;
  for (std::size_t first = 0; first < rows; first += together) {
    const Table some(ssvm_table{x.row(first), x.stride});
    for (std::size_t j = 0; j < x.stride; j += SSVM_LANES) {
      for (std::size_t i = j; i < x.stride; i += gram_tile_rows)
        add_gram_tile(some, std::min(together, rows - first), i, j, gram);
    }
  }
}

Sizes finite_sizes(const Table& table, std::size_t rows, std::size_t columns) {
  const Lanes infinity = hn::Set(tag, HUGE_VAL);
  Lanes least = infinity;
  Lanes most = hn::Zero(tag);
  const auto take = [&](Lanes values) HWY_ATTR {
    const Lanes sizes = hn::IfThenElseZero(hn::Lt(hn::Abs(values), infinity), hn::Abs(values));
    least = hn::Min(least, hn::IfThenElse(hn::Eq(sizes, hn::Zero(tag)), infinity, sizes));
    most = hn::Max(most, sizes);
  };
  for (std::size_t r = 0; r < rows; ++r) {
    std::size_t c = 0;
    for (; c + lanes <= columns; c += lanes) take(hn::LoadU(tag, table.row(r) + c));
    for (; c < columns; ++c) take(hn::Set(tag, table(r, c)));
  }
  const double largest = hn::GetLane(hn::MaxOfLanes(tag, most));
  // Highway's emulated minimum starts from the largest finite number.
  return {largest > 0 ? hn::GetLane(hn::MinOfLanes(tag, least)) : HUGE_VAL, largest};
}

}  // namespace ssvm::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ssvm::simd {

HWY_EXPORT(multiply_rows);
HWY_EXPORT(gather_entries);
HWY_EXPORT(scatter_entries);
HWY_EXPORT(add_to_column);
HWY_EXPORT(add_outer_product);
HWY_EXPORT(add_to_listed_rows);
HWY_EXPORT(add_lower_gram);
HWY_EXPORT(mix_vectors);
HWY_EXPORT(dot_vectors);
HWY_EXPORT(finite_sizes);

void multiply(const Rows& rows, std::size_t first, std::size_t last, WeightView weights, double* out) {
  HWY_DYNAMIC_DISPATCH(multiply_rows)(rows, first, last, weights, out);
}

void gather(const Rows& rows, std::size_t first, std::span<const Entry> entries, WeightView weights, double* out) {
  HWY_DYNAMIC_DISPATCH(gather_entries)(rows, first, entries, weights, out);
}

void scatter(const Rows& rows, std::size_t first, std::span<const Entry> entries, const double* amounts,
             double* weights, std::size_t stride) {
  HWY_DYNAMIC_DISPATCH(scatter_entries)(rows, first, entries, amounts, weights, stride);
}

void add_row(RowView row, double amount, double* column, std::size_t stride) {
  HWY_DYNAMIC_DISPATCH(add_to_column)(row, amount, column, stride);
}

void add_outer(RowView row, const double* amounts, double* weights, std::size_t stride) {
  HWY_DYNAMIC_DISPATCH(add_outer_product)(row, amounts, weights, stride);
}

void add_to_rows(std::span<const std::uint32_t> rows, double factor, const double* from, double* weights,
                 std::size_t stride) {
  HWY_DYNAMIC_DISPATCH(add_to_listed_rows)(rows, factor, from, weights, stride);
}

void add_gram(const Table& x, std::size_t rows, const Table& gram) {
  HWY_DYNAMIC_DISPATCH(add_lower_gram)(x, rows, gram);
}

void axpby(double a, const double* x, double b, double* y, std::size_t size) {
  HWY_DYNAMIC_DISPATCH(mix_vectors)(a, x, b, y, size);
}

double dot(const double* x, const double* y, std::size_t size) { return HWY_DYNAMIC_DISPATCH(dot_vectors)(x, y, size); }

Sizes sizes(const Table& table, std::size_t rows, std::size_t columns) {
  return HWY_DYNAMIC_DISPATCH(finite_sizes)(table, rows, columns);
}

}  // namespace ssvm::simd
#endif
