#pragma once

#include "report/study.hpp"

namespace ssvm {

/// Whether a study compares so many kernels and learners, and no two rescalings, that a column for each is hard to
/// read.
bool is_better_ranked(const Study& study);

/// A line for each kernel and learner on each data set, in the order of the metric on the split that chooses.
PlainTable ranking_of(const Study& study);

}  // namespace ssvm
