#pragma once

#include "experiment/task.hpp"
#include "learners/learner.hpp"

namespace ssvm {

/// Takes the learner, kernel, objective and solver keys that apply, and refuses those that do not fit the task.
LearnerOptions take_learner_keys(Point& point, const Task& task);

}  // namespace ssvm
