#pragma once

#include "learners/job.hpp"

namespace ssvm {

/// The perceptron's mean w after so many epochs, for another learner to start from.
Vector perceptron_weights(const Job& job, Space& space, std::size_t epochs);

}  // namespace ssvm
