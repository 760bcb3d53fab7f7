#pragma once

#include <functional>
#include <span>

namespace ssvm {

/// Maximises b·α − ½ αᵀGα over weights α ≥ 0 of a fixed sum, from the α given, by an active-set method. Each step
/// solves for all the positive weights at once, so an ill-conditioned G does not slow it.
void maximise_on_simplex(std::span<const double> b, const std::function<double(std::size_t, std::size_t)>& gram,
                         std::span<double> alpha);

}  // namespace ssvm
