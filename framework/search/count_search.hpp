#pragma once

#include <optional>

#include "search/count_bounds.hpp"
#include "search/oracle.hpp"

namespace ssvm {

/// Finds the most violated set of items, by a plain argmax, for any loss of the counts (extra, missed).
///
/// A search for max score + a·extra + b·missed puts a ceiling on the score at every pair of counts, and so on the
/// violation there. The next search is aimed at the counts of the highest bound, first with the slopes that the loss
/// has there, and then with those of the hull of the outputs found. Where the hull itself is too high, the outputs are
/// split by an item, and each half keeps the ceilings.
class CountSearch {
 public:
  /// The violation's floor is the incumbent's. Returns an upper bound on the maximum. It may end once that is within
  /// the share `leeway` of the best output.
  double run(ScoredExample& example, Oracle& oracle, const Violation& violation, double leeway);
  /// The best output found, if it beats the incumbent.
  const States* improvement() const { return best_.empty() ? nullptr : &best_; }

 private:
  /// The outputs that meet some restrictions.
  struct Branch {
    std::size_t first_ceiling;  // of those that its own outputs gave
    States latest = {}, earlier = {};
  };

  void explore(Branch branch);
  /// Whether probes alone have settled the branch.
  bool settle(Branch& branch);
  CountBounds bounds_under_restrictions() const;
  /// Of the scores.
  double size() const { return 1 + std::abs(violation_.truth_score); }
  double good_enough() const;
  Slopes slopes_of_loss(const CountBounds::Peak& peak) const;
  /// False if the branch has no output.
  bool probe(Slopes slopes, Branch& branch);
  std::optional<std::int32_t> item_to_split_by(const Branch& branch) const;

  ScoredExample* example_ = nullptr;
  Oracle* oracle_ = nullptr;
  ssvm_violation violation_{};
  ConstOutput truth_;
  CountedLosses losses_;
  std::vector<Restriction> restrictions_;
  std::vector<Ceiling> ceilings_;
  Vector bonus_;
  States found_, best_;
  double leeway_ = 0, best_violation_ = 0, best_loss_ = 0, open_bound_ = 0;
  std::size_t probes_left_ = 0;
};

}  // namespace ssvm
