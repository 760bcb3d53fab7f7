#pragma once

#include "host/examples.hpp"
#include "host/matching.hpp"
#include "support/cancellation.hpp"

namespace ssvm {

/// Three plugins that fit together, bound to data.
struct Problem {
  /// Whether a plugin tells outputs from other combinations of states or items.
  bool declares_outputs() const { return features.features().allows != nullptr || oracle.oracle().allows != nullptr; }

  const Instance& features;
  const Instance& loss;
  const Instance& oracle;
  const Examples& examples;
  Method method;
  Cancellation cancellation = {};  // checked before each call of the oracle
  Cancellation hurry = {};         // once it says yes, a search of many calls ends with the bound that it has
  /// While training, the outputs that stand for the truths that are only partly seen, by example.
  const std::vector<std::vector<std::int32_t>>* completed = nullptr;
  /// While training, a factor on the cost of each line's part, over all the examples. Empty if all are 1.
  std::span<const double> line_weights = {};
};

}  // namespace ssvm
