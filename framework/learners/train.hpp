#pragma once

#include "host/problem.hpp"
#include "learners/control.hpp"
#include "learners/options.hpp"

namespace ssvm {

struct Solution {
  Weights weights;
  Summary summary;
  Matrix input_scores = {};  // for every input row, which give a kernel model's predictions, if the learner has them
};

/// The factor on C of each of the problem's examples, with that of its class. It is 0 outside `examples`.
std::vector<double> weights_of(const Problem& problem, const Subset& examples, const LearnerOptions& options);

/// Trains on some of the problem's examples. Throws if a plugin breaks the contract. If it is cancelled, it returns
/// the best model so far as `interrupted`, or throws Cancelled where there is none.
Solution train(Problem problem, const Subset& examples, const LearnerOptions& options, const Control& control = {});

}  // namespace ssvm
