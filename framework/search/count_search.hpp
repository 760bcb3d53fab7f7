#pragma once

#include <optional>

#include "host/item_outputs.hpp"
#include "search/oracle.hpp"

namespace ssvm {

/// Finds the most violated set of items, by a plain argmax, for any loss of the counts (extra, missed).
///
/// A search for max score + a·extra + b·missed puts a ceiling on the score at every pair of counts, and so on the
/// violation there. The next search is aimed at the counts of the highest bound, with the slopes that the loss has
/// there. Where that does not lower it, the outputs are split by an item, and each half keeps the ceilings.
class CountSearch {
 public:
  /// `violation` has the loss's table, and the incumbent's violation as its floor. Returns an upper bound on the
  /// maximum.
  double run(ScoredExample& example, Oracle& oracle, const Violation& violation);
  /// The best output found, if it beats the incumbent.
  const States* improvement() const { return best_.empty() ? nullptr : &best_; }

 private:
  struct Slopes {
    double extra, missed;
  };
  /// The outputs that meet some restrictions.
  struct Branch {
    std::vector<double> ceilings;  // on the score, by counts
    States latest = {}, earlier = {};
  };

  void explore(Branch branch);
  /// The counts of the highest bound, and that bound.
  std::pair<Counts, double> most_promising(const Branch& branch) const;
  Slopes slopes_at(Counts counts, const Branch& branch) const;
  /// False if the branch has no output.
  bool probe(Slopes slopes, Branch& branch);
  std::optional<std::int32_t> item_to_split_by(const Branch& branch) const;
  std::size_t place_of(Counts counts) const { return counts.extra * (truth_.size() + 1) + counts.missed; }

  ScoredExample* example_ = nullptr;
  Oracle* oracle_ = nullptr;
  ssvm_violation violation_{};
  ConstOutput truth_;
  std::vector<Restriction> restrictions_;
  Vector bonus_;
  States found_, best_;
  double best_violation_ = 0, open_bound_ = 0;
  std::size_t probes_left_ = 0;
};

}  // namespace ssvm
