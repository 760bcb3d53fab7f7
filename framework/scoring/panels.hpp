// Products of dense rows that are stored in panels: the first entries of eight rows, then their second ones, and so on.
// One vector instruction then serves eight rows, however few columns the weights have.
#pragma once

#include <ssvm/abi.h>

#include <cstddef>

namespace ssvm {

inline constexpr std::size_t panel_width = SSVM_LANES;

namespace simd {

/// Some adjacent panels, whose rows have so many entries.
struct Panels {
  const double* values;
  std::size_t count, entries;
};

/// Writes the panels of rows · weights. The weights have a padded row of so many columns for each entry.
void multiply(Panels rows, const double* weights, std::size_t columns, double* out);
/// weights += rowsᵀ · amounts, where the amounts are as many panels of so many columns.
void add_products(Panels rows, const double* amounts, std::size_t columns, double* weights);

/// Panels of rows that each have so many scores, one of which is their own.
struct Leads {
  const double* own;     // the number of that score, for each row
  const double* slopes;  // panels with one for each score
  std::size_t panels, scores;
};
/// Turns scores into slope · (own score − score), in place.
void take_leads(Leads leads, double* scores);
/// The transpose of that: turns factors of the leads into amounts of the scores.
void spread_leads(Leads leads, const double* factors, double* amounts);

}  // namespace simd
}  // namespace ssvm
