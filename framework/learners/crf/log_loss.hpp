#pragma once

#include "learners/job.hpp"
#include "search/likelihood.hpp"
#include "support/parallel.hpp"

namespace ssvm {

/// Σ Cᵢ · −log p(yᵢ | xᵢ) of a linear model, and its gradient. No sum depends on the number of threads.
class LogLoss {
 public:
  LogLoss(const Job& job, const Space& space);

  /// Returns the loss.
  double evaluate(const Vector& w, Vector& gradient);
  /// Roughly the diagonal of the Hessian where it was last evaluated.
  Vector curvatures() const;

 private:
  /// The input block or the edge block.
  struct RowBlock {
    const Starts& start;
    std::size_t offset;
    Rows features;     // a row for each
    Matrix residuals;  // the gradient by each row's scores
  };
  struct Worker {
    Likelihood likelihood;
    SpaceScratch scratch = {};
  };

  RowBlock block_of(ssvm_block block, const ExampleRows& rows, std::size_t columns) const;
  std::span<double> constant_part_of(Vector& all) const;
  double add_piece(const Vector& w, std::size_t piece);

  const Job& job_;
  const Space& space_;
  std::array<RowBlock, 2> blocks_;
  std::vector<Matrix> constant_gradients_;  // of each piece of the examples
  PerThread<Worker> workers_;
};

}  // namespace ssvm
