#include "scoring/kernels/indicator_panels.hpp"

#include <algorithm>

#include "scoring/kernels/kernel_simd.hpp"

namespace ssvm {

using simd::byte_panel_rows;

bool IndicatorPanels::can_hold(std::span<const RowView> rows) {
  const auto is_one = [](double value) { return value == 1; };
  return std::ranges::all_of(
      rows, [&](RowView row) { return row.size <= UINT8_MAX && std::all_of(row.value, row.value + row.size, is_one); });
}

IndicatorPanels::IndicatorPanels(std::span<const RowView> rows, std::size_t width) : width_(width) {
  const std::size_t panels = (rows.size() + byte_panel_rows - 1) / byte_panel_rows;
  lines_.resize(panels * width * byte_panel_rows);
  for (std::size_t j = 0; j < rows.size(); ++j) {
    std::uint8_t* const panel = lines_.data() + j / byte_panel_rows * width * byte_panel_rows;
    for (const std::uint32_t feature : std::span(rows[j].column, rows[j].size)) {
      panel[feature * byte_panel_rows + j % byte_panel_rows] = 1;
    }
  }
}

void IndicatorPanels::multiply(RowView query, std::size_t panel, std::span<double> out) const {
  simd::add_up_lines({query.column, query.size}, lines_.data() + panel * width_ * byte_panel_rows, out);
}

}  // namespace ssvm
