#pragma once

#include "store/folder.hpp"
#include "trial/trial.hpp"

namespace ssvm {

/// An experiment that has passed every check that needs no training.
struct Plan {
  /// Whether some of its fits must wait for the results of others.
  bool has_stages() const { return sweep.is_halved || outer_folds > 0; }
  /// The settings that tell trial i from the others, as "c=1 rescaling=slack".
  std::string describe(std::size_t i) const;

  Sweep sweep;
  std::vector<Trial> trials;  // as in sweep.ids; two variants may hold the same trial
  Notes notes;
  std::size_t outer_folds = 0;
};

/// Reads the data and opens the plugins. Throws InputError.
Plan make_plan(const Experiment& experiment, const Registry& registry);

}  // namespace ssvm
