#pragma once

#include <map>

#include "host/examples.hpp"

namespace ssvm {

/// A factor on each example's C, by its true class. In a sequence or a graph, it is a factor on the loss of each line.
struct ClassWeights {
  /// From "none", "balanced" or "rare:10, common:1".
  static ClassWeights parse(const std::string& text);
  std::string text() const;
  bool empty() const { return !is_balanced && by_label.empty(); }
  /// Forgets the weights of all other labels.
  void keep_only(const std::vector<std::string>& names);

  /// The factor of each of the model's classes, in a fit on these examples. Each label of a set has two, as in Problem.
  /// Refuses labels that are not there.
  std::vector<double> factors(const FittedState& fitted, const Examples& examples, const Subset& chosen) const;
  /// The factor on each line's loss, with the data's own. Empty if all are 1.
  std::vector<double> of_lines(const FittedState& fitted, const Examples& examples, const Subset& chosen) const;

  bool is_balanced = false;                // each class then weighs as much in all as any other
  std::map<std::string, double> by_label;  // the others have 1
};

/// Whether class weights act on the labels of sets, or on the lines of these examples.
bool weighs_labels(const FittedState& fitted, const Examples& examples);
bool weighs_lines(const FittedState& fitted, const Examples& examples);

}  // namespace ssvm
