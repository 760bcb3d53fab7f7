// Rows and tiles, as kernels see them.
#pragma once

#include <ssvm/abi.h>

namespace ssvm {

using Row = ssvm_row;
using Tile = ssvm_tile;
using Conditioning = ssvm_conditioning;

/// Σ term(aₖ, bₖ) over the columns that either row has.
template <class Term>
double sum_over_columns(Row a, Row b, const Term& term) {
  double sum = 0;
  size_t i = 0;
  size_t j = 0;
  while (i < a.size && j < b.size) {
    if (a.column[i] == b.column[j]) {
      sum += term(a.value[i++], b.value[j++]);
    } else if (a.column[i] < b.column[j]) {
      sum += term(a.value[i++], 0.0);
    } else {
      sum += term(0.0, b.value[j++]);
    }
  }
  for (; i < a.size; ++i) sum += term(a.value[i], 0.0);
  for (; j < b.size; ++j) sum += term(0.0, b.value[j]);
  return sum;
}

inline double dot(Row a, Row b) {
  return sum_over_columns(a, b, [](double x, double z) { return x * z; });
}

inline double squared_distance(Row a, Row b) {
  return sum_over_columns(a, b, [](double x, double z) { return (x - z) * (x - z); });
}

/// Sets each value of the tile to function(query, row).
template <class Function>
void fill_by_pairs(const Tile& tile, const Function& function) {
  for (size_t q = 0; q < tile.query_count; ++q) {
    for (size_t j = 0; j < tile.row_count; ++j) tile.values[q][j] = function(tile.queries[q], tile.rows[j]);
  }
}

}  // namespace ssvm
