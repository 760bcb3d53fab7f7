#pragma once

#include <optional>

#include "data/rows.hpp"

namespace ssvm {

/// Rows in which k equal columns have become one, √k times as large. That keeps every dot product, and so the optimum.
/// Most features of text are rare, and those that occur at the same tokens are equal. The new columns are in order of
/// first use, so that a row's rare weights lie side by side.
struct MergedColumns {
  /// Empty if that would save few columns.
  static std::optional<MergedColumns> of(const Rows& rows);

  Rows rows;
  std::vector<std::uint32_t> target;  // of each old column
  std::vector<double> share;          // 1/√k: an old column's weight is so much of its target's
};

}  // namespace ssvm
