// Sweeps whose fits wait for the results of others: successive halving, and nested folds. Each stage is a sweep like
// any other, in a folder of its own, and so is resumed like any other.
#pragma once

#include <functional>
#include <optional>

#include "sweep/plan.hpp"

namespace ssvm {

/// Trains the trials that the folder lacks, and returns all their results. It throws Cancelled if it cannot.
using RunStage = std::function<Results(const Plan&, const Folder&)>;

/// Runs every stage, the last on all the data. Returns the sweep of that one, with the figures of any nested folds.
Sweep run_stages(const Plan& plan, const Folder& folder, const RunStage& run);

/// The sweep that run_stages() gave for this very plan, if that is the folder's current one.
std::optional<Sweep> finished_sweep(const Plan& plan, const Folder& folder);

}  // namespace ssvm
