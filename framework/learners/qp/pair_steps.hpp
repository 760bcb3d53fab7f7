#pragma once

#include "learners/qp/hinge.hpp"
#include "scoring/kernels/kernel_rows.hpp"

namespace ssvm {

/// Raises the dual Σ gᵢ(βᵢ) − ½ βᵀKβ over some variables whose kernel matrix is at hand, by moving weight between two
/// at a time, which keeps Σ β. `f` are their scores. It ends once the worst violation of optimality has fallen to a
/// tenth, or after some steps for each variable.
void take_pair_steps(std::span<Variable> variables, std::span<const double> f, KernelRows& kernel);

}  // namespace ssvm
