#include "report/selection.hpp"

#include <algorithm>

namespace ssvm {

std::string selection_split(const Results& results) {
  for (const char* split : {"validation", "cv"}) {
    if (std::ranges::any_of(results.trials, [&](const TrialRecord& trial) { return trial.metrics.contains(split); }))
      return split;
  }
  return {};
}

MetricKind selection_metric(const Results& results) {
  for (const TrialRecord& trial : results.trials) {
    const auto kind = std::ranges::find(trial.metric_kinds, results.sweep.select, &MetricKind::name);
    if (kind != trial.metric_kinds.end()) return *kind;
  }
  return {results.sweep.select};
}

const TrialRecord* best_trial(const Results& results, const TrialFilter& filter) {
  const std::string split = selection_split(results);
  const MetricKind metric = selection_metric(results);
  const TrialRecord* best = nullptr;
  double lowest = HUGE_VAL;
  for (const TrialRecord& trial : results.trials) {
    const double badness = (metric.higher_is_better ? -1 : 1) * trial.metric(split, metric.name);
    if (badness < lowest && trial.summary.status != status::interrupted && (!filter || filter(trial))) {
      best = &trial;
      lowest = badness;
    }
  }
  return best;
}

std::vector<Value> values_of(const Results& results, const std::string& key, const TrialFilter& filter) {
  std::vector<Value> values;
  for (const TrialRecord& trial : results.trials) {
    const auto found = trial.settings.find(key);
    if (found == trial.settings.end() || (filter && !filter(trial))) continue;
    if (std::ranges::count(values, found->second) == 0) values.push_back(found->second);
  }
  if (!values.empty() && std::holds_alternative<double>(values.front())) std::ranges::sort(values);
  return values;
}

std::string metric_title(const std::string& split, const std::string& metric) {
  return (split == "cv" ? "cross-validated" : split == "train" ? "training" : split) + " " + metric;
}

}  // namespace ssvm
