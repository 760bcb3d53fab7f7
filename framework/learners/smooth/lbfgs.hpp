#pragma once

#include "learners/job.hpp"

namespace ssvm {

/// Lets L-BFGS take over from a solver that has become slow, where the rows are many beside the weights, or some
/// columns are heavy. The space must have its heavy columns scaled.
std::unique_ptr<ConvexSolver> with_lbfgs_finish(std::unique_ptr<ConvexSolver> first, const Job& job, Space& space,
                                                Referee& referee);

}  // namespace ssvm
