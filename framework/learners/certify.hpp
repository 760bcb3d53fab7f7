// The one place where `primal` comes from. A solver's own figures only tell the referee when to ask for it.
#pragma once

#include "learners/job.hpp"

namespace ssvm {

/// What a pass of the oracle proves of one model.
struct Certificate {
  double found = 0;      // its objective by the outputs that the oracle returned
  double bound = 0;      // at least its objective; infinite if the oracle gives no bound
  double allowance = 0;  // the part of both that stands for rounding
  std::uint64_t oracle_calls = 0;
  Matrix input_scores = {};  // of a kernel model, for every input row
};

/// Bounds the objective at the weights that will be saved. Their scores are summed
/// afresh, by the code that predicts, and the space only lends its kernel values. All the processes that share a fit
/// must call this together, and the leader gets the result.
Certificate certify(const Job& job, const Space& space, const Weights& weights, const Hints& hints);

}  // namespace ssvm
