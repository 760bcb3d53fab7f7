#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/rows.hpp"
#include "scoring/vector.hpp"

namespace ssvm {

/// Rows of zeros and ones, transposed into panels of bytes. The dot product of two such rows counts the features that
/// they share, which is exact in a byte as in a double. So no bit changes, and an eighth as much memory is read.
class IndicatorPanels {
 public:
  /// Whether the rows have only ones, and no more of them than a byte can count.
  static bool can_hold(std::span<const RowView> rows);

  IndicatorPanels() = default;
  IndicatorPanels(std::span<const RowView> rows, std::size_t width);

  bool empty() const { return lines_.empty(); }

  /// out[j] = query · (row j of that panel), for a query such as it can hold.
  void multiply(RowView query, std::size_t panel, std::span<double> out) const;

 private:
  std::size_t width_ = 0;
  std::vector<std::uint8_t, AlignedAllocator<std::uint8_t>> lines_;  // by panel, and then by feature
};

}  // namespace ssvm
