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

/// The best trial on each training set, and under each loss if that is what chooses: others cannot be compared.
std::vector<const TrialRecord*> winners(const Results& results);

/// The keys that make trials different in kind, not just in tuning: the variant, learner, kernel, rescaling...
std::vector<std::string> champion_keys(const Results& results);
/// The best trial of each kind. Empty if nothing can choose.
std::vector<const TrialRecord*> champions(const Results& results);

TrialFilter agrees_with(const TrialRecord& model, const std::vector<std::string>& keys);
/// The first trial of each combination of the keys' values.
std::vector<const TrialRecord*> one_of_each(const Results& results, const std::vector<std::string>& keys);

bool is_measured(const Results& results, const std::string& split);
/// The metric that selects; but `error` for a `loss` that equals it.
std::string shown_metric(const Results& results);

/// The distinct values of a key, numbers in ascending order and texts in order of appearance.
std::vector<Value> values_of(const Results& results, const std::string& key, const TrialFilter& filter = nullptr);

/// "cross-validated loss", "test error".
std::string metric_title(const std::string& split, const std::string& metric);

}  // namespace ssvm
