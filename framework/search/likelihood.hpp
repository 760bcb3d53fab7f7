#pragma once

#include "host/scored_example.hpp"

namespace ssvm {

/// Whether the host can turn these features' marginals into the expectation of Ψ.
bool has_expectations(const Instance& features, const Examples& examples);

/// The distribution p(y) ∝ exp(w·Ψ(x, y)) of one example, from the oracle's marginals. Each thread needs its own.
class Likelihood {
 public:
  explicit Likelihood(const Problem& problem) : example_(problem) {}

  /// Computes the marginals and the normaliser. The tables must outlive the calls that follow.
  void load(std::size_t example, const ssvm_scores& scores);

  ScoredExample& example() { return example_; }
  double log_partition() const { return log_partition_; }
  /// Edges that share a table of potentials share one of these, which holds their sum.
  Potentials marginals() const { return {example_.query().task, marginals_}; }

  // For training.

  /// Computes nothing yet, but measures each known part's potentials from the truth's. The normaliser is then relative
  /// to the truth's score. On a long example both are huge, and their difference would have lost its digits.
  void load_relative_to_truth(std::size_t example, const ssvm_scores& scores);
  /// Those potentials, which the caller may change.
  Table unary() const { return unary_; }
  /// Adds the loss of each state of each part to them.
  void add_loss();
  /// Leaves only the outputs that have the truth's state at this part.
  void condition_on(std::size_t part);
  /// Computes the marginals under those potentials, and returns the logarithm of their normaliser.
  double marginalise();
  /// How far rounding may have moved that logarithm.
  double rounding() const;
  /// These add a multiple of E[Ψ], or of Ψ(truth), to tables like the scores.
  void add_expectation(double factor, const ssvm_scores& tables);
  void add_truth(double factor, const ssvm_scores& tables);

 private:
  void list_marginals();

  ScoredExample example_;
  ssvm_table unary_{};
  Vector relative_unary_;
  std::vector<double> true_pairs_;  // by part: the truth's potentials on the edges that end there
  double size_of_truth_ = 0;        // the sum of the sizes of the unary potentials that have been taken off
  double log_partition_ = 0;
  ssvm_potentials marginals_{};
  PotentialBuffers buffers_;
  std::vector<Marginal> listed_;
};

}  // namespace ssvm
