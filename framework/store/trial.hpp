#pragma once

#include <map>
#include <optional>

#include "learners/summary.hpp"
#include "model/assessment.hpp"
#include "model/evaluate.hpp"
#include "store/model.hpp"

namespace ssvm {

/// What a table of trials shows.
struct TrialRecord {
  /// NaN if it was not measured.
  double metric(const std::string& split, const std::string& name) const;

  std::string id;
  Settings settings;
  Summary summary;
  std::vector<MetricKind> metric_kinds;
  std::map<std::string, Settings> metrics;                                  // by split: train, test, validation, cv
  std::map<std::string, std::vector<double>> fold_metrics, repeat_metrics;  // by metric
  Settings facts;  // about the data and the model, such as support_vectors
  Settings provenance;
  Reliability reliability;
};

struct TrialResult {
  TrialRecord record;
  std::optional<StoredModel> model;
  std::map<std::string, Predictions> held_out;  // by split
};

void save_trial(const std::filesystem::path& path, const TrialResult& result);
/// With its model, which it must have.
TrialResult load_trial(const std::filesystem::path& path);
TrialRecord load_record(const std::filesystem::path& path);
StoredModel load_model(const std::filesystem::path& path);
std::vector<std::string> held_out_splits(const std::filesystem::path& path);
Predictions load_predictions(const std::filesystem::path& path, const std::string& split);

}  // namespace ssvm
