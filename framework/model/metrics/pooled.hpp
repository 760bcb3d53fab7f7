#pragma once

#include <array>

#include "model/metrics/tally.hpp"

namespace ssvm {

/// Predictions, with what the pooled metrics need of them again and again when they are resampled.
struct Pool {
  Pool(const Predictions& measured, const NumbersOfExamples& their_numbers);

  const Predictions& predictions;
  const NumbersOfExamples& numbers;
  Tally tally;      // of the lines' labels, or of the members of sets
  Subset by_score;  // the examples, with the highest score first
};

/// A metric that the host takes from all the labels or scores at once.
struct PooledMetric {
  const char* name;
  bool higher_is_better;
  bool (*applies)(const Labelling&);
  /// With example e counted times[e] times.
  double (*compute)(const Pool&, std::span<const double> times);
  bool needs_numbers = false;  // and not the tally
};

extern const PooledMetric r2_metric, micro_f1_metric, macro_f1_metric, subset_accuracy_metric, balanced_accuracy_metric,
    f1_metric, iou_metric, dice_metric, mean_iou_metric, auc_metric, average_precision_metric;
/// A new metric is defined in a file of this folder, and joins this list.
inline constexpr std::array all_pooled_metrics{&r2_metric,
                                               &micro_f1_metric,
                                               &macro_f1_metric,
                                               &subset_accuracy_metric,
                                               &balanced_accuracy_metric,
                                               &f1_metric,
                                               &iou_metric,
                                               &dice_metric,
                                               &mean_iou_metric,
                                               &auc_metric,
                                               &average_precision_metric};

/// 0/0 is 0.
inline double share_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace ssvm
