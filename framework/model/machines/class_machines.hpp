#pragma once

#include "model/training.hpp"

namespace ssvm {

/// Learns a machine for each pair of classes, or for each class against the rest. The summary's bounds are sums over
/// the machines, and it has converged only if all have.
Solution train_class_machines(const Training& training, const Control& control);

}  // namespace ssvm
