#pragma once

#include "learners/job.hpp"

namespace ssvm {

/// Minimises the hinge, or that of the LP-relaxed problem, or first the one and then the other, as the options say.
Solution minimise_or_relax(const Job& job);

}  // namespace ssvm
