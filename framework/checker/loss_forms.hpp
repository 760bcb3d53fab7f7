#pragma once

#include "host/scored_example.hpp"

namespace ssvm {

/// Throws unless each form that the loss declares gives these outputs the same Δ as its `value`.
void require_agreeing_forms(ScoredExample& example, const std::vector<States>& outputs);

}  // namespace ssvm
