#pragma once

#include "store/folder.hpp"

namespace ssvm {

/// Text as a CSV cell. What a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_cell(std::string_view text);

std::string to_csv(const Results& results);

/// `model_path` gives each trial's file.
std::string to_json(const Results& results, const std::function<std::string(const TrialRecord&)>& model_path);

}  // namespace ssvm
