// Shaded tables. Each list is empty where the table does not apply to the run.
#pragma once

#include "store/figures.hpp"
#include "sweep/selection.hpp"

namespace ssvm {

/// A table whose cells are shaded.
struct HeatMap {
  struct Cell {
    std::string text;
    double shade = 0;  // from 0 to 1
    bool is_marked = false;
  };

  std::string caption, corner;
  std::vector<std::string> column_names = {}, row_names = {};
  std::vector<std::vector<Cell>> cells = {};
};

/// The metric over C and γ, for each group of trials that sweeps both.
std::vector<Panel> c_by_gamma_maps(const Contest& contest);

/// True against predicted labels, for the best trial or the only one.
std::vector<HeatMap> confusion_matrices(const Contest& contest, const Folder& folder);

}  // namespace ssvm
