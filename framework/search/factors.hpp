#pragma once

#include "host/scored_example.hpp"

namespace ssvm {

/// One example's violation under margin rescaling, as a sum over factors: its parts, and then its edges.
///
/// A factor's states are a part's, or an edge's pairs a · states + b. Each part shares its loss equally with its edges.
/// Messages then move score from edges to parts, which changes no output's violation. So the sum of the factors' own
/// maxima bounds every violation, whatever the messages are. The least such bound is the LP relaxation's maximum.
class Factors {
 public:
  /// The messages are edges × 2 ends × states. They and the example must outlive the calls that follow.
  void load(ScoredExample& example, std::span<const double> messages);

  std::size_t count() const { return parts_ + edges_.size(); }
  /// For each of the factor's states, how far it violates beside the truth's. Valid until the next call.
  std::span<const double> violations(std::size_t factor);
  /// The factor's share of the loss in that state.
  double loss(std::size_t factor, std::size_t state) const;
  double highest_loss(std::size_t factor) const;
  std::size_t true_state(std::size_t factor) const;
  Marginal marginal(std::size_t factor, std::size_t state, double probability) const;

  /// The sum of the maxima, with an allowance for the rounding of the messages.
  double bound();

 private:
  const ScoredExample* example_ = nullptr;
  std::span<const double> messages_;
  std::size_t parts_ = 0, states_ = 0;
  std::vector<Edge> edges_;
  std::vector<double> shares_;    // of the loss: parts × states
  std::vector<double> incoming_;  // the sum of the messages: parts × states
  std::vector<double> violations_;
};

}  // namespace ssvm
