#pragma once

#include "store/figures.hpp"

namespace ssvm {

/// Where a figure's parts go, in pixels from the top left: the title, the panels in rows, and one legend
/// below them all, clear of the data.
struct Sheet {
  explicit Sheet(const Figure& figure);

  struct Frame {
    double left, top, width, height;
  };
  struct LegendEntry {
    const Series* series;
    double x, y;
  };

  double width = 0, height = 0;
  double caption_height = 0;
  std::vector<Frame> frames;
  std::vector<LegendEntry> legend;

 private:
  void lay_out_legend(const Figure& figure);
};

}  // namespace ssvm
