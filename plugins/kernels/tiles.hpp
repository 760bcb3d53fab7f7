// The vector code of the built-in kernels. Each function acts on all the values of a tile.
#pragma once

#include <cstdint>
#include <ssvm/rows.hpp>

namespace tiles {

/// x ← exp(−γx), for x ≥ 0.
void decay(const ssvm::Tile& tile, double gamma);
/// x ← (γx + coef0)^degree.
void raise(const ssvm::Tile& tile, double gamma, double coef0, unsigned degree);
/// Divides dot products by the lengths of their rows. A row of zeros gives 0.
void divide_by_lengths(const ssvm::Tile& tile);

/// A function of two entries, to be summed over the columns. The last two take a negative entry as 0.
enum class Term : std::uint8_t {
  absolute_difference,
  chi_squared,  // (x − z)² / (x + z)
  minimum,
};

double sum(Term term, ssvm::Row a, ssvm::Row b);
void fill_with_sums(Term term, const ssvm::Tile& tile);

}  // namespace tiles
