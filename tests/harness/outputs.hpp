#pragma once

#include "host/scored_example.hpp"

namespace ssvm::test {

/// Of the example that is selected, by brute force.
std::vector<States> all_outputs(const ScoredExample& example);

}  // namespace ssvm::test
