#pragma once

#include "scoring/weights.hpp"

namespace ssvm {

/// A row's scores are the mean coefficients of the `count` stored points of the highest kernel value.
ExpansionRule vote_of_neighbours(std::size_t count);

}  // namespace ssvm
