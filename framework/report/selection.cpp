#include "report/selection.hpp"

#include <algorithm>
#include <set>

#include "support/text.hpp"

namespace ssvm {
namespace {

std::vector<const TrialRecord*> best_of_each(const Results& results, const std::vector<std::string>& keys) {
  std::vector<const TrialRecord*> best;
  for (const TrialRecord* group : one_of_each(results, keys))
    best.push_back(best_trial(results, agrees_with(*group, keys)));
  std::erase(best, nullptr);
  return best;
}

}  // namespace

bool is_measured(const Results& results, const std::string& split) {
  return std::ranges::any_of(results.trials, [&](const TrialRecord& trial) { return trial.metrics.contains(split); });
}

std::string selection_split(const Results& results) {
  return is_measured(results, "validation") ? "validation" : is_measured(results, "cv") ? "cv" : "";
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

TrialFilter agrees_with(const TrialRecord& model, const std::vector<std::string>& keys) {
  return [&model, keys](const TrialRecord& trial) {
    return std::ranges::all_of(
        keys, [&](const std::string& key) { return trial.settings.text(key) == model.settings.text(key); });
  };
}

/// The first trial of each combination of the keys' values.
std::vector<const TrialRecord*> one_of_each(const Results& results, const std::vector<std::string>& keys) {
  std::set<std::string> seen;
  std::vector<const TrialRecord*> firsts;
  for (const TrialRecord& trial : results.trials) {
    std::string values;
    for (const std::string& key : keys) values += trial.settings.text(key) + '\n';
    if (seen.insert(values).second) firsts.push_back(&trial);
  }
  return firsts;
}

std::vector<std::string> champion_keys(const Results& results) {
  std::vector<std::string> keys = results.sweep.axes;
  std::erase_if(keys, [](const std::string& key) {
    return !key.starts_with("features.") &&
           !has_word(
               "experiment.variant data.train data.test data.generator learner.name loss.name kernel.name "
               "objective.rescaling",
               key);
  });
  return keys;
}

std::vector<const TrialRecord*> champions(const Results& results) {
  return best_of_each(results, champion_keys(results));
}

std::vector<const TrialRecord*> winners(const Results& results) {
  std::vector<std::string> keys{"data.train", "data.generator"};
  if (results.sweep.select == "loss") keys.emplace_back("loss.name");
  return best_of_each(results, keys);
}

std::string shown_metric(const Results& results) {
  const bool loss_is_error = std::ranges::all_of(results.trials, [](const TrialRecord& trial) {
    return std::ranges::all_of(
        trial.metrics, [](const auto& split) { return split.second.text("loss") == split.second.text("error"); });
  });
  return results.sweep.select == "loss" && loss_is_error ? "error" : results.sweep.select;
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
