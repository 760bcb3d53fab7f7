// Metrics of how often each label was right, extra or missed.
#include <algorithm>
#include <functional>
#include <numeric>

#include "model/metrics/pooled.hpp"

namespace ssvm {
namespace {

bool are_sets(const Labelling& labelling) { return labelling.kind == LabelKind::sets; }
bool are_classes(const Labelling& labelling) {
  return labelling.kind == LabelKind::classes || labelling.kind == LabelKind::chunk_tags;
}
bool are_sets_or_classes(const Labelling& labelling) { return are_sets(labelling) || are_classes(labelling); }
bool are_two_classes(const Labelling& labelling) { return are_classes(labelling) && labelling.labels == 2; }
bool are_regions(const Labelling& labelling) {
  return labelling.kind == LabelKind::classes && labelling.has_many_lines;
}
bool are_two_regions(const Labelling& labelling) { return are_regions(labelling) && labelling.labels == 2; }

/// The mean of a figure over the labels that `counts`.
template <class Filter>
double mean_of(const std::vector<LabelScore>& scores, double (LabelScore::*figure)() const, const Filter& counts) {
  double sum = 0;
  for (const LabelScore& score : scores) sum += counts(score) ? (score.*figure)() : 0;
  return share_of(sum, static_cast<double>(std::ranges::count_if(scores, counts)));
}

double micro_f1(const Pool& pool, std::span<const double> times) {
  LabelScore total;
  for (const LabelScore& score : pool.tally.scores(times)) {
    total.right += score.right;
    total.extra += score.extra;
    total.missed += score.missed;
  }
  return total.f1();
}

/// As in scikit-learn, every column of a table of sets counts, but only the classes that occur.
double macro_f1(const Pool& pool, std::span<const double> times) {
  const auto counts = [&](const LabelScore& score) {
    return pool.predictions.kind == LabelKind::sets || score.occurs();
  };
  return mean_of(pool.tally.scores(times), &LabelScore::f1, counts);
}

double subset_accuracy(const Pool& pool, std::span<const double> times) {
  double flawless = 0;
  for (std::size_t e = 0; e < times.size(); ++e) flawless += pool.tally.is_flawless(e) ? times[e] : 0;
  return share_of(flawless, std::reduce(times.begin(), times.end()));
}

double balanced_accuracy(const Pool& pool, std::span<const double> times) {
  return mean_of(pool.tally.scores(times), &LabelScore::recall,
                 [](const LabelScore& score) { return score.count() > 0; });
}

double f1_of_later_class(const Pool& pool, std::span<const double> times) {
  return pool.tally.scores(times).at(1).f1();
}

double iou_of_later_class(const Pool& pool, std::span<const double> times) {
  return pool.tally.scores(times).at(1).iou();
}

double mean_iou(const Pool& pool, std::span<const double> times) {
  return mean_of(pool.tally.scores(times), &LabelScore::iou, std::mem_fn(&LabelScore::occurs));
}

}  // namespace

const PooledMetric micro_f1_metric{"micro_f1", true, are_sets, micro_f1};
const PooledMetric macro_f1_metric{"macro_f1", true, are_sets_or_classes, macro_f1};
const PooledMetric subset_accuracy_metric{"subset_accuracy", true, are_sets, subset_accuracy};
const PooledMetric balanced_accuracy_metric{"balanced_accuracy", true, are_classes, balanced_accuracy};
const PooledMetric f1_metric{"f1", true, are_two_classes, f1_of_later_class};
const PooledMetric iou_metric{"iou", true, are_two_regions, iou_of_later_class};
const PooledMetric dice_metric{"dice", true, are_two_regions, f1_of_later_class};
const PooledMetric mean_iou_metric{"mean_iou", true, are_regions, mean_iou};

}  // namespace ssvm
