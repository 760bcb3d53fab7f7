#pragma once

#include "model/machines/binary_machines.hpp"

namespace ssvm {

/// The machines of a training as one model. `members` has each class's examples.
Weights join_machines(const Training& training, const std::vector<Subset>& members, std::span<const Contestants> sides,
                      std::span<const BinaryMachine> machines);

}  // namespace ssvm
