#pragma once

#include "host/examples.hpp"
#include "host/matching.hpp"
#include "support/cancellation.hpp"

namespace ssvm {

/// Three plugins that fit together, bound to data.
struct Problem {
  /// Whether a plugin tells outputs from other combinations of states or items.
  bool declares_outputs() const { return features.features().allows != nullptr || oracle.oracle().allows != nullptr; }
  bool weighs_parts() const { return !line_weights.empty() || !label_weights.empty(); }
  double weight_of(std::size_t example, std::size_t part) const {
    if (!label_weights.empty()) return label_weights[2 * part + examples[example].truth[part]];
    return line_weights.empty() ? 1 : line_weights[examples.data().example_start[example] + part];
  }
  /// Whether each label of a set has a cost of its own, so that its weight can multiply all of that and not only its
  /// loss.
  bool weighs_labels_apart() const {
    return !label_weights.empty() && features.has(SSVM_OWN_COLUMNS) && method.rescaling == SSVM_MARGIN &&
           !declares_outputs();
  }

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
  /// Likewise for each label of a set: where it is truly off, and where it is on.
  std::span<const double> label_weights = {};
};

}  // namespace ssvm
