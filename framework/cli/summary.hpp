#pragma once

#include "cli/command.hpp"
#include "store/folder.hpp"

namespace ssvm::cli {

/// The table of a folder's trials, and what they show.
std::string summary_of(const Results& results, const Folder& folder);

inline constexpr Flag variant_flag{"variant", "NAME", "in a results folder, take the best trial of this variant"};

/// The file that an operand names or, if that is a results folder, its best trial. Of a learning curve, that is one on
/// the most data.
std::filesystem::path model_path(const Arguments& arguments, const char* operand);
/// Likewise. `variant` may be empty.
std::filesystem::path model_in(const std::filesystem::path& path, const std::string& variant);

/// One model file as a sweep of one trial.
Results results_of(TrialRecord record);

/// What the process should return for these trials.
int exit_status_of(const Results& results);

}  // namespace ssvm::cli
