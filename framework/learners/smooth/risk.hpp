#pragma once

#include "learners/job.hpp"
#include "learners/newton/written.hpp"
#include "learners/objective/smooth_cost.hpp"
#include "support/parallel.hpp"

namespace ssvm {

/// Of the gradient of Σ Cᵢ · costᵢ, at any w.
struct GradientBound {
  GradientBound(const Job& job, const ExampleRows& input, const ExampleRows& edge);

  double norm = 0;      // the sum of all rows' lengths, each times its C
  double rounding = 0;  // how far that may move it
};

/// Σ Cᵢ · costᵢ of a linear model under a smooth surrogate, and its gradient. No sum depends on the number of threads.
class SmoothRisk {
 public:
  SmoothRisk(const Job& job, const Space& space);

  /// Its allowance covers the rounding of the scores too. Any shares are factors on C, for each of Job::examples.
  Cost evaluate(const Vector& w, Vector& gradient, std::span<const double> shares = {});
  /// Writes each example's tangent where it was last evaluated, as a constraint that has all of its C.
  void write_tangents(WrittenConstraints& heavy) const;
  /// Of an evaluation, in multiplications.
  double work() const;
  /// How far rounding may move the gradient.
  double gradient_rounding() const { return bound_.rounding; }
  /// Roughly the diagonal of the Hessian where it was last evaluated, with these means, if any, taken off the input
  /// rows.
  Vector curvatures(std::span<const double> means) const;
  /// Of the input features but the last, which is the intercept's.
  std::vector<double> feature_means() const;

 private:
  /// The input block or the edge block.
  struct RowBlock {
    const Starts& start;
    std::size_t offset;
    Rows features;     // a row for each
    Matrix residuals;  // the gradient by each row's scores
  };
  struct Worker {
    std::shared_ptr<SmoothCost> cost;
    SpaceScratch scratch = {};
  };

  RowBlock block_of(ssvm_block block, const ExampleRows& rows, std::size_t columns) const;
  std::span<double> constant_part_of(Vector& all) const;
  Cost add_piece(const Vector& w, std::size_t piece, std::span<const double> shares);

  const Job& job_;
  const Space& space_;
  std::array<RowBlock, 2> blocks_;
  std::vector<Matrix> constant_gradients_;  // of each piece of the examples
  std::vector<double> costs_;               // of each of Job::examples, without its C
  PerThread<Worker> workers_;
  GradientBound bound_;
};

}  // namespace ssvm
