#pragma once

#include "scoring/block.hpp"
#include "scoring/weights.hpp"

namespace ssvm {

struct GramMatrix;

/// How many times ε a sum of so many terms may be off, as a share of the sum of their absolute values. Rounding errors
/// are nearly independent, and so grow as a root (Higham and Mary, 2019).
double error_growth(std::size_t terms);
/// How many times ε one of this row's kernel values may be off, as a share of √K(x, x) √K(z, z).
double growth_in_kernel(const Kernel& kernel, RowView row);

/// How far rounding may have moved the scores that score_examples() gives for a model's own training rows.
///
/// A score is a sum of products. By Cauchy and Schwarz, their absolute values add up to at most ‖x‖ ‖w‖, or with a
/// kernel to √K(x, x) Σ |βⱼ| √K(xⱼ, xⱼ). The error is a small multiple of ε times that, however much the sum cancels.
class ScoreErrors {
 public:
  /// `gram`, unless null, stands for the input rows.
  ScoreErrors(const Weights& weights, const Inputs& inputs, const GramMatrix* gram = nullptr);

  /// Of any score in this row of the input block, counted over all examples.
  double of_input_row(std::size_t row) const { return input_[row]; }
  /// Of a term's coefficient times its score.
  double of_term(std::size_t example, const ssvm_term& term) const;
  /// Of the difference between the truth's score and another output's.
  double of_margin(std::size_t example, std::span<const ssvm_term> true_terms) const;

 private:
  const Weights& weights_;
  const Inputs& inputs_;
  std::vector<double> input_, edge_;  // by row
};

}  // namespace ssvm
