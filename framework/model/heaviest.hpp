#pragma once

#include "data/dataset.hpp"
#include "scoring/vector.hpp"

namespace ssvm {

/// For each column of features × columns, the rows of up to `count` of its highest weights above 0, in order. A lone
/// column also speaks against its label, and so gives a second list, of its lowest weights.
std::vector<Subset> heaviest_features(const Matrix& weights, std::size_t count);

}  // namespace ssvm
