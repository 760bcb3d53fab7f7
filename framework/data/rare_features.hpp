#pragma once

#include "data/dataset.hpp"

namespace ssvm {

/// Leaves out the features that fewer lines have. Of a table, it leaves out only words and letters.
Dataset without_rare_features(Dataset data, std::size_t min_count);

}  // namespace ssvm
