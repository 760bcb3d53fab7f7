#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace ssvm {

/// Raises a concave quadratic over weights α ≥ 0 of a fixed sum, by moving weight from the member of
/// the lowest gradient to that of the highest. Ends after `steps`, or once the difference between those
/// has shrunk to `share` of the first. Returns the rise.
template <class Alpha, class Curvature>
double take_pairwise_steps(std::span<double> gradient, const Alpha& alpha, const Curvature& curvature, double share,
                           std::size_t steps) {
  double gain = 0;
  double enough = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    std::size_t up = 0;
    std::size_t down = 0;
    double highest = -HUGE_VAL;
    double lowest = HUGE_VAL;
    for (std::size_t j = 0; j < gradient.size(); ++j) {
      const double giving = alpha(j) > 0 ? gradient[j] : HUGE_VAL;
      up = gradient[j] > highest ? j : up;
      down = giving < lowest ? j : down;
      highest = std::max(highest, gradient[j]);
      lowest = std::min(lowest, giving);
    }
    const double difference = highest - lowest;
    if (!(difference > enough)) break;
    enough = std::max(enough, share * difference);
    const double pair_curvature = curvature(up, up) + curvature(down, down) - 2 * curvature(up, down);
    const double amount = pair_curvature > 0 ? std::min(alpha(down), difference / pair_curvature) : alpha(down);
    gain += amount * (difference - amount * pair_curvature / 2);
    alpha(up) += amount;
    alpha(down) -= amount;
    for (std::size_t j = 0; j < gradient.size(); ++j) gradient[j] -= amount * (curvature(up, j) - curvature(down, j));
  }
  return gain;
}

}  // namespace ssvm
