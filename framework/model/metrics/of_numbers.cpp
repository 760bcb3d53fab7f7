// Metrics of regression.
#include <cmath>
#include <numeric>

#include "model/metrics/pooled.hpp"

namespace ssvm {
namespace {

bool are_numbers(const Labelling& labelling) { return labelling.kind == LabelKind::numbers; }

double r2(const Pool& pool, std::span<const double> times) {
  const std::vector<double>& targets = pool.numbers.targets;
  // Measured from a target, so that equal targets have no variance, whatever the rounding.
  double offset = 0;
  for (std::size_t e = 0; e < times.size(); ++e) offset += times[e] * (targets[e] - targets[0]);
  const double mean = targets[0] + share_of(offset, std::reduce(times.begin(), times.end()));
  double unexplained = 0;
  double total = 0;
  for (std::size_t e = 0; e < times.size(); ++e) {
    unexplained += times[e] * std::pow(pool.numbers.guesses[e] - targets[e], 2);
    total += times[e] * std::pow(targets[e] - mean, 2);
  }
  if (total == 0) return unexplained == 0 ? 1 : 0;
  return 1 - unexplained / total;
}

}  // namespace

const PooledMetric r2_metric{"r2", true, are_numbers, r2, true};

}  // namespace ssvm
