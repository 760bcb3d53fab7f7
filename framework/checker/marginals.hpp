#pragma once

#include "host/scored_example.hpp"

namespace ssvm {

/// Throws unless the oracle's marginals of the loaded example are the sums over these, which are all its outputs.
void require_true_marginals(ScoredExample& example, const std::vector<States>& outputs);

}  // namespace ssvm
