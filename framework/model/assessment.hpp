#pragma once

#include "learners/summary.hpp"
#include "model/calibration.hpp"
#include "model/metrics.hpp"

namespace ssvm {

/// How a model does on its training set, on held-out data, and in cross-validation.
struct Assessment {
  std::map<std::string, std::map<std::string, double>> metrics;             // by split, or "cv", and by name
  std::map<std::string, std::vector<double>> fold_metrics, repeat_metrics;  // by name
  std::map<std::string, Predictions> held_out;                              // by split
  std::vector<Summary> folds;
  Reliability reliability;
  std::string reliability_split;
  bool rescalings_coincide = false;  // the loss is only ever 0 or 1
  std::vector<std::string> warnings;
};

/// Where the held-out predictions of one repeat of the folds are kept: cv, cv2, cv3...
inline std::string cv_split(std::size_t repeat) { return repeat == 0 ? "cv" : "cv" + std::to_string(repeat + 1); }

}  // namespace ssvm
