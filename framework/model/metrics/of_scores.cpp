// Metrics of how well the scores rank the later of two classes above the other.
#include "model/metrics/pooled.hpp"

namespace ssvm {
namespace {

struct RankSums {
  double positives = 0, negatives = 0;
  double ordered_pairs = 0;  // of a positive above a negative; a tie counts half
  double precisions = 0;     // at each positive
};

/// Walks down the scores, taking the examples that tie together.
RankSums sum_over_ranks(const Pool& pool, std::span<const double> times) {
  const NumbersOfExamples& numbers = pool.numbers;
  RankSums sums;
  double tied_positives = 0;
  double tied_negatives = 0;
  for (std::size_t rank = 0; rank < pool.by_score.size(); ++rank) {
    const std::size_t e = pool.by_score[rank];
    if (numbers.is_positive[e]) {
      tied_positives += times[e];
    } else {
      tied_negatives += times[e];
    }
    const bool is_last = rank + 1 == pool.by_score.size();
    if (!is_last && numbers.scores[pool.by_score[rank + 1]] == numbers.scores[e]) continue;
    sums.ordered_pairs += tied_negatives * (sums.positives + tied_positives / 2);
    sums.positives += tied_positives;
    sums.negatives += tied_negatives;
    sums.precisions += tied_positives * share_of(sums.positives, sums.positives + sums.negatives);
    tied_positives = 0;
    tied_negatives = 0;
  }
  return sums;
}

bool has_scores(const Labelling& labelling) { return labelling.has_scores; }

double area_under_curve(const Pool& pool, std::span<const double> times) {
  const RankSums sums = sum_over_ranks(pool, times);
  return share_of(sums.ordered_pairs, sums.positives * sums.negatives);
}

double average_precision(const Pool& pool, std::span<const double> times) {
  const RankSums sums = sum_over_ranks(pool, times);
  return share_of(sums.precisions, sums.positives);
}

}  // namespace

const PooledMetric auc_metric{"auc", true, has_scores, area_under_curve, true};
const PooledMetric average_precision_metric{"average_precision", true, has_scores, average_precision, true};

}  // namespace ssvm
