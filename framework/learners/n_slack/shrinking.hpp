// With a kernel, most of the work is carrying each move to every score. Yet the passes read only the scores that the
// working sets have, so only those are kept up: shrinking (Joachims, 1999), by score in place of by example. The oracle
// sees the others as they were at the last check. What it finds is a true constraint all the same, whose scores are
// then kept up too; but only a check, which computes every score, gives an upper bound.
#pragma once

#include "learners/n_slack/cuts.hpp"
#include "scoring/kernels/kernel_block.hpp"

namespace ssvm {

class Shrinking {
 public:
  Shrinking(const Job& job, KernelBlock& block, Cuts& cuts, ProximalPoint& proximal);
  void serialize(Archive& archive) { archive(places_, checked_gap_, unchecked_rounds_); }

  bool is_on() const { return !places_.empty(); }
  /// Follows the working sets, before a round's passes. It turns itself on or off by what it would save.
  void refocus();
  /// After a round, given the relative gap that the stale scores suggest.
  bool is_check_due(double gap, double tolerance) const;
  /// Takes the stale scores from a point near w, whose own are all fresh.
  void adopt_scores(const Vector& point) { block_.copy_stale_scores(point.data(), proximal_.w.data()); }
  void note_check(double gap);

 private:
  void turn_off();

  const Job& job_;
  KernelBlock& block_;
  bool may_pay_;  // it does not where a cache holds all the kernel values
  Cuts& cuts_;
  ProximalPoint& proximal_;
  Places places_;
  double checked_gap_ = 1;
  std::size_t unchecked_rounds_ = 0;
};

}  // namespace ssvm
