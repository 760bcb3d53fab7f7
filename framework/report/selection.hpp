// Choosing among trials, never by the test set.
#pragma once

#include <functional>

#include "store/folder.hpp"

namespace ssvm {

using TrialFilter = std::function<bool(const TrialRecord&)>;

/// The split that chooses: validation if any trial has it, else cv, else none (empty).
std::string selection_split(const Results& results);

/// The metric that the sweep selects by.
MetricKind selection_metric(const Results& results);

/// The first of the best among the trials that pass the filter; null if none can be judged.
const TrialRecord* best_trial(const Results& results, const TrialFilter& filter = nullptr);

/// The distinct values of a key, numbers in ascending order and texts in order of appearance.
std::vector<Value> values_of(const Results& results, const std::string& key, const TrialFilter& filter = nullptr);

/// "cross-validated loss", "test error".
std::string metric_title(const std::string& split, const std::string& metric);

}  // namespace ssvm
