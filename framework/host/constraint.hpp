#pragma once

#include <functional>
#include <span>

#include "scoring/vector.hpp"

namespace ssvm {

/// ξ ≥ offset − w·a, with a = Σ coefficient · (row ⊗ column) over entries that are sorted and distinct.
struct Constraint {
  double violation(const ssvm_scores& scores) const {
    double value = offset;
    for (std::size_t i = 0; i < entries.size(); ++i) value -= coefficients[i] * entries[i].in(scores);
    return value;
  }

  void clear() {
    offset = 0;
    entries.clear();
    coefficients.clear();
  }

  double offset = 0;
  std::vector<Entry> entries;
  std::vector<double> coefficients;
};

using ConstraintSink = std::function<void(const Constraint&)>;

/// w·Ψ.
inline double score_of(std::span<const ssvm_term> terms, const ssvm_scores& scores) {
  double sum = 0;
  for (const ssvm_term& term : terms) sum += term.coefficient * Table(scores.block[term.block])(term.row, term.column);
  return sum;
}

/// Builds a multiple of Ψ(truth) − Ψ(y) from the terms of the two outputs.
class TermDifference {
 public:
  void start_with(std::span<const ssvm_term> of_truth, double factor);
  void subtract(std::span<const ssvm_term> of_other);
  /// Makes the difference the normal of a constraint.
  void write(double offset, Constraint& result);

 private:
  struct Term {
    Entry entry;
    double coefficient;
  };

  std::vector<Term> terms_;
  double factor_ = 1;
};

}  // namespace ssvm
