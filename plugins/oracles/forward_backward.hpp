#pragma once

#include <ssvm/views.hpp>

namespace chain_sums {

/// Adds the marginals of a chain to p, and returns the logarithm of their normaliser.
double sum_over_outputs(const ssvm::Potentials& phi, const ssvm::Potentials& p);

}  // namespace chain_sums
