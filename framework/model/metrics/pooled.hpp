#pragma once

#include "model/metrics/tally.hpp"

namespace ssvm {

/// Predictions, with what the pooled metrics need of them again and again when they are resampled.
struct Pool {
  explicit Pool(const Predictions& measured);

  const Predictions& predictions;
  Tally tally;                           // of the lines' labels, or of the members of sets
  Subset by_score;                       // the examples, with the highest score first
  std::vector<double> targets, guesses;  // the labels as numbers
};

/// A metric that the host takes from all the labels or scores at once. A new one joins the list in metrics.cpp.
struct PooledMetric {
  const char* name;
  bool higher_is_better;
  bool (*applies)(const Labelling&);
  /// With example e counted times[e] times.
  double (*compute)(const Pool&, std::span<const double> times);
};

/// 0/0 is 0.
inline double share_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace ssvm
