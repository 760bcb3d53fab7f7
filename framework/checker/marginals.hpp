#pragma once

#include <set>

#include "host/scored_example.hpp"

namespace ssvm {

/// Throws unless the oracle's marginals of the loaded example are those of a distribution in which these outputs have
/// their true probabilities. If they are all the outputs, that leaves the marginals no freedom.
void require_true_marginals(ScoredExample& example, const std::set<States>& outputs, bool are_all);

}  // namespace ssvm
