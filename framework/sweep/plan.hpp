#pragma once

#include "store/folder.hpp"
#include "trial/trial.hpp"

namespace ssvm {

/// An experiment that has passed every check that needs no training.
struct Plan {
  /// The settings that tell trial i from the others, as "c=1 rescaling=slack".
  std::string describe(std::size_t i) const;

  Sweep sweep;
  std::vector<Trial> trials;  // as in sweep.ids; two variants may hold the same trial
  std::vector<std::string> notes;
};

/// Reads the data and opens the plugins. Throws InputError.
Plan make_plan(const Experiment& experiment, const Registry& registry);

}  // namespace ssvm
