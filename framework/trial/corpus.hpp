#pragma once

#include "data/profile.hpp"
#include "model/task.hpp"
#include "readers/read.hpp"
#include "settings/experiment.hpp"
#include "settings/trial_options.hpp"

namespace ssvm {

/// The data sets of a trial, as read or generated.
struct Corpus {
  const Dataset& train() const { return *splits.at("train"); }

  Schema schema;
  Splits splits;  // train, and perhaps test and validation
  std::uint64_t content_hash = 0;
  Profile profile = {};  // of the training set
};

/// Reads or generates the data, unless the experiment holds it. `features` is null until it is guessed.
Corpus load_corpus(const TrialOptions& options, const Plugin* features, const Experiment& experiment);

}  // namespace ssvm
