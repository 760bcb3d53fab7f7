#pragma once

#include "checker/checker.hpp"

namespace ssvm {

/// Tests a structure whose outputs the host cannot see, and so cannot vary. Each answer of a search is held against
/// the answers under other weights, and against all outputs if the structure lists them.
void check_opaque_structure(const Problem& problem, std::uint64_t seed, const CheckListener& listener);

}  // namespace ssvm
