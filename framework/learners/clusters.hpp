#pragma once

#include "data/rows.hpp"
#include "support/random.hpp"

namespace ssvm {

/// Each row's cluster, below `count`, by Lloyd's k-means from the start of Arthur and Vassilvitskii (2007).
std::vector<std::int32_t> k_means(std::span<const RowView> rows, std::size_t width, std::size_t count, Random& random);

}  // namespace ssvm
