#pragma once

#include "host/scored_example.hpp"

namespace ssvm {

/// Whether the host can turn these features' marginals into the expectation of Ψ.
bool has_expectations(const Instance& features, const Examples& examples);

/// The distribution p(y) ∝ exp(w·Ψ(x, y)) of one example, from the oracle's marginals. Each thread needs its own.
class Likelihood {
 public:
  explicit Likelihood(const Problem& problem) : example_(problem) {}

  /// The tables must outlive the calls that follow.
  void load(std::size_t example, const ssvm_scores& scores);

  ScoredExample& example() { return example_; }
  double log_partition() const { return log_partition_; }
  /// −log p(truth).
  double loss() { return log_partition_ - example_.score(example_.task().truth); }
  /// Edges that share a table of potentials share one of these, which holds their sum.
  Potentials marginals() const { return {example_.query().task, marginals_}; }
  /// Adds a multiple of the loss's gradient by the score tables, which is E[Ψ] − Ψ(truth), to tables like those.
  void add_gradient(double factor, const ssvm_scores& tables);

 private:
  void list_marginals();

  ScoredExample example_;
  double log_partition_ = 0;
  ssvm_potentials marginals_{};
  PotentialBuffers buffers_;
  std::vector<Marginal> listed_;
};

}  // namespace ssvm
