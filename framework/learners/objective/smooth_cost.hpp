#pragma once

#include "host/problem.hpp"
#include "learners/objective/surrogate.hpp"

namespace ssvm {

/// The cost of a surrogate of the smooth form. It is convex in the scores, unless some labels are unknown.
class SmoothCost : public ExampleCost {
 public:
  /// Where a multiple of a cost's gradient by the score tables is added.
  struct Gradient {
    double factor;
    ssvm_scores tables;
  };

  /// `found` is the cost as it was computed, and `bound` is that with its `allowance`. The gradient may be null.
  virtual Cost evaluate(std::size_t example, const ssvm_scores& scores, const Gradient* gradient) = 0;
};

/// The job's surrogate must have the smooth form.
std::unique_ptr<SmoothCost> smooth_cost_for(const Job& job);

/// The cost of the CRF, or with the loss that of softmax-margin.
std::unique_ptr<SmoothCost> log_loss_for(const Problem& problem, bool adds_loss);

}  // namespace ssvm
