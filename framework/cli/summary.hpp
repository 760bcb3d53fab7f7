#pragma once

#include "store/folder.hpp"

namespace ssvm::cli {

/// The table of a folder's trials, and what they show.
std::string summary_of(const Results& results, const Folder& folder);

/// One model file as a sweep of one trial.
Results results_of(TrialRecord record);

/// What the process should return for these trials.
int exit_status_of(const Results& results);

}  // namespace ssvm::cli
