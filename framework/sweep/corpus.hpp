#pragma once

#include "model/task.hpp"
#include "readers/read.hpp"
#include "settings/trial_options.hpp"

namespace ssvm {

/// The data sets of a trial, as read or generated.
struct Corpus {
  const Dataset& train() const { return *splits.at("train"); }
  /// A table's columns have all sorts of units. But a large sparse one is a bag of words, which centring would fill.
  bool is_usually_scaled() const;

  Schema schema;
  Splits splits;  // train, and perhaps test and validation
  std::uint64_t content_hash = 0;
};

/// Reads or generates the data, unless a program has `given` the training set. `features` is null until it is guessed.
Corpus load_corpus(const TrialOptions& options, const Plugin* features, std::shared_ptr<const Dataset> given);

}  // namespace ssvm
