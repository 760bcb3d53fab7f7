#pragma once

#include "model/training.hpp"
#include "settings/experiment.hpp"
#include "store/folder.hpp"
#include "sweep/corpus.hpp"

namespace ssvm {

/// One point of the grid, with every key resolved and its plugins matched.
struct Trial : Training {
  /// The fit on all the examples then starts from this model, which gives the trial another id.
  void start_from(const Model& earlier);

  std::shared_ptr<const Corpus> corpus;

  Settings settings = {};
  std::string id = {};
};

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
