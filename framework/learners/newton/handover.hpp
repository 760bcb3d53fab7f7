// Passes are cheap, and soon end on an easy problem. Newton steps are dear, and their number is about the same on all.
#pragma once

#include "learners/newton/block_hessian.hpp"
#include "learners/referee.hpp"

namespace ssvm {

/// That a row of so many scores fills. One vector instruction serves each.
inline double cache_lines(std::size_t columns) { return std::ceil(static_cast<double>(columns) / double{SSVM_LANES}); }

/// What factorising the Hessian's blocks once costs, in multiplications. It is infinite if they would not fit in
/// memory.
double work_of_factorising(std::span<const WeightTable> tables);

/// What one Newton step costs on so many written constraints, whose normals have so many entries each.
double work_of_step(std::span<const WeightTable> parts, double constraints, double entries);

/// Whether Newton's method should take over, given the multiplications that it needs in all, and those of one pass. It
/// does once the passes have spent a share of that, and at their present rate would spend more than it.
bool is_newton_due(const Referee& referee, double work_of_pass, double work_of_newton);

}  // namespace ssvm
