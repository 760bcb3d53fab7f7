#pragma once

#include "host/problem.hpp"
#include "store/trial.hpp"

namespace ssvm {

/// The plugin's own metrics, then `loss`, then `error` where predictions are outputs.
std::vector<MetricKind> metric_kinds(const Instance& features);

enum class Keep : std::uint8_t { ratios, labels };

/// Predicts for the examples and, if they have labels, measures each prediction.
Predictions evaluate(const Problem& problem, const Weights& weights, const Subset& examples, Keep keep);

/// Each metric over all the predictions.
Settings summarise(const Predictions& predictions, const std::vector<MetricKind>& kinds);

}  // namespace ssvm
