#pragma once

#include "experiment/figure_spec.hpp"

namespace ssvm::cli {

/// Computes the declared figures from the stored models, and stores their data.
void store_figures(const std::vector<FigureSpec>& specs, const Plan& plan, const Registry& registry,
                   const Folder& folder, const Results& results);

}  // namespace ssvm::cli
