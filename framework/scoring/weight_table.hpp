#pragma once

#include "scoring/vector.hpp"

namespace ssvm {

/// A part of w that is a table with padded rows, such as features × classes.
struct WeightTable {
  std::size_t size() const { return rows * padded(columns); }
  std::size_t place(std::size_t row, std::size_t column) const { return offset + row * padded(columns) + column; }

  std::size_t offset, rows, columns;
  /// Whether adding one number to all of a row changes no constraint, as with a score for each class.
  bool is_shift_invariant = false;
};

}  // namespace ssvm
