#pragma once

#include <algorithm>
#include <ssvm/plugin.hpp>

/// A loss that charges the same for every wrong part: 1, or 1/parts.
template <bool Averaged>
struct CountedLoss {
  static double by_mistakes(const ssvm::Case& task, std::size_t mistakes) {
    return static_cast<double>(mistakes) / (Averaged ? static_cast<double>(task.parts) : 1);
  }

  static double value(const ssvm::Case& task, ssvm::ConstOutput y) { return by_mistakes(task, task.mistakes(y)); }

  static void per_part(const ssvm::Case& task, std::size_t part, std::span<double> costs) {
    std::ranges::fill(costs, by_mistakes(task, 1));
    costs[task.truth[part]] = 0;
  }
};
