#pragma once

#include "model/fit.hpp"
#include "store/trial.hpp"
#include "trial/trial.hpp"

namespace ssvm {

/// Long fits keep checkpoints beside the `file` that the result is meant for, if there is one.
OpenCheckpoints checkpoints_beside(const std::filesystem::path& file, const Trial& trial);
/// What is stored of a trial's fit.
TrialResult result_of(const Trial& trial, FitResult fit);

/// A trial's record before any training: its settings and provenance.
TrialRecord blank_record(const Trial& trial);

/// Runs all the fits of one trial.
TrialResult run_trial(const Trial& trial, const Control& control = {}, const std::filesystem::path& file = {});

/// Saves a result. If it has been cut short or has failed, and the file holds a better model from an earlier run of the
/// same trial, the result first takes that model. Returns whether it has.
bool store_result(const std::filesystem::path& file, TrialResult& result);

/// Once its result is stored, unless the next run will try the trial again.
void discard_checkpoints(const Trial& trial, const Summary& result, const std::filesystem::path& file);

}  // namespace ssvm
