// The inner loops of Viterbi, compiled for each instruction set and chosen at run time.
// Every row is padded, but for those of the potentials' pairs. What the padding holds means nothing.
#pragma once

#include <ssvm/views.hpp>

namespace max_plus {

/// best(t, b) = unary(t, b) + max over a of best(t − 1, a) + pair(t − 1, a, b).
void forward(const ssvm::Potentials& phi, const ssvm::Table& unary, const ssvm::Table& best);

/// out[b] = max over the given a of from[a] + pairs(a, b).
void step(std::span<const std::uint32_t> sources, const double* from, const ssvm::Table& pairs, std::size_t states,
          double* out);

/// The largest less the smallest of these and 0. Their number is a multiple of SSVM_LANES.
double spread(std::span<const double> values);

}  // namespace max_plus
