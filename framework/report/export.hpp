#pragma once

#include "model/predictor.hpp"
#include "report/plain_table.hpp"
#include "store/folder.hpp"

namespace ssvm {

std::string to_csv(const Results& results);

/// `model_path` gives each trial's file.
std::string to_json(const Results& results, const std::function<std::string(const TrialRecord&)>& model_path,
                    const std::function<bool(const TrialRecord&)>& is_wanted);

/// One line.
std::string to_json(const std::vector<Predictor::Alternative>& outputs);

/// An object for each row.
std::string to_json(const PlainTable& table);

}  // namespace ssvm
