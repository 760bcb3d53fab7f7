// Graded rankings as SVM-rank has them (Joachims, 2002 and 2006). An output is any set of swapped pairs among those of
// different grades, and each swap of i and a lower-graded j takes (xᵢ − xⱼ) / pairs from Ψ. Under margin rescaling, a
// query's slack is then the mean of its pairs' hinge losses.
//
// The worst set for any w swaps the pairs whose scores differ by less than some amount, so two numbers a document are
// enough to name it: a level, in part 2d, and a reach, in part 2d + 1. The pair is swapped if reach(i) > level(j).
#pragma once

#include <numeric>
#include <ssvm/plugin.hpp>

namespace graded {

/// Fenwick's tree.
class Counter {
 public:
  explicit Counter(std::size_t values) : sums_(values + 1) {}

  void add(std::size_t value) {
    for (std::size_t at = value + 1; at < sums_.size(); at += at & -at) ++sums_[at];
  }
  double below(std::size_t value) const {
    double count = 0;
    for (std::size_t at = value; at > 0; at -= at & -at) count += sums_[at];
    return count;
  }

 private:
  std::vector<double> sums_;
};

template <class Key>
std::vector<std::size_t> documents_by(std::size_t count, const Key& key_of) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, key_of);
  return order;
}

/// Counts an output's swaps in O(n log n).
struct Swaps {
  Swaps(const ssvm::Example& x, ssvm::ConstOutput y) : by_document(x.lines) {
    const std::vector<std::size_t> order = documents_by(x.lines, [&](std::size_t d) { return x.targets[d]; });
    Counter levels(x.lines + 1);
    for (std::size_t next = 0; const std::size_t d : order) {
      for (; x.targets[order[next]] < x.targets[d]; ++next) levels.add(y[2 * order[next]]);
      by_document[d] = -levels.below(y[2 * d + 1]);
      share -= by_document[d];
      pairs += static_cast<double>(next);
    }
    Counter reaches(x.lines + 1);
    for (std::size_t next = x.lines, left = x.lines; left-- > 0;) {
      const std::size_t d = order[left];
      for (; x.targets[order[next - 1]] > x.targets[d]; --next) reaches.add(y[2 * order[next - 1] + 1]);
      by_document[d] += static_cast<double>(x.lines - next) - reaches.below(y[2 * d] + 1);
    }
    if (pairs == 0) return;
    share /= pairs;
    for (double& own : by_document) own /= pairs;
  }

  double pairs = 0;
  double share = 0;                 // of them that is swapped
  std::vector<double> by_document;  // the share in which it is the lower one, less that in which it is the higher
};

/// The output that swaps the pairs for which score(i) − score(j) < amount or, if asked, equals it.
inline void swap_below(const ssvm::Table& scores, double amount, bool swaps_equal, ssvm::Output y) {
  const std::size_t count = y.size() / 2;
  const std::vector<std::size_t> order = documents_by(count, [&](std::size_t d) { return -scores(d, 0); });
  for (std::size_t level = 0; level < count; ++level) {
    const std::size_t d = order[level];
    const auto is_swapped = [&](std::size_t other) {
      const double lead = scores(d, 0) - scores(other, 0);
      return lead < amount || (swaps_equal && lead == amount);
    };
    y[2 * d] = static_cast<std::int32_t>(level);
    y[2 * d + 1] = static_cast<std::int32_t>(std::ranges::partition_point(order, is_swapped) - order.begin());
  }
}

}  // namespace graded
