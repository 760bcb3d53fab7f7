#pragma once

#include "learners/job.hpp"

namespace ssvm {

/// Lets the solver `newton` take over from another, once that pays. The job must be one that `newton` solves, or have a
/// kernel. The first solver's steps cost so many multiplications each.
std::unique_ptr<ConvexSolver> with_newton_finish(std::unique_ptr<ConvexSolver> first, double cost_of_step,
                                                 const Job& job, Referee& referee);

}  // namespace ssvm
