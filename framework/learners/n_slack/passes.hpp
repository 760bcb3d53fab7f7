#pragma once

#include "learners/n_slack/strategy.hpp"
#include "learners/qp/proximal.hpp"
#include "support/random.hpp"

namespace ssvm {

/// Rounds of block coordinate ascent. A pass visits examples in a random order, and improves the α of one at a time.
/// The oracle is then asked at the mean w of a round's passes. This is what linear and kernel passes have in common.
class Passes : public Strategy {
 public:
  explicit Passes(NSlackState& state);

  void ascend_dual() override;
  void offer_dual() override;
  void update_proximal_term() override;
  void verify_if_due() override;

  /// The passes themselves, unless they have become so slow that another strategy should take over.
  virtual Strategy& next_strategy() { return *this; }
  /// Puts the proximal centre at a model to start from.
  void start_at(const Vector& w) { proximal_.hold_at(w); }
  /// Gives the constraints their new truths, and keeps α.
  virtual void update_truths(std::span<const TruthMove> moves);
  /// Computes the dual from α alone, and gives it to the referee in place of the running one. Returns v = Σ α a.
  Vector recompute_dual();
  virtual void serialize(Archive& archive);

 protected:
  /// Visits some examples, and returns those whose α moved.
  virtual Subset run_pass(Subset examples, bool is_first) = 0;
  /// Of v = Σ α a, as w and the centre give it.
  virtual double squared_norm_of_v() = 0;

  struct PassOptions {
    std::optional<Cuts::Purpose> search;  // if set, the oracle is asked about each example before its visit
    double least_gain = 0;                // that a move must add to the dual
  };
  struct PassResult {
    Subset moved;
    double total_gain = 0;  // with that of the moves that were not made
  };
  PassResult visit_all(Subset examples, const PassOptions& options);

  /// Asks the oracle at point_, and drops idle constraints. `saved` is what a line search has taken off the objective.
  Estimate evaluate_point(double saved);
  /// Keeps point_ as the model if it is the best so far, and says whether it was.
  bool offer_point(const Estimate& objective);

  NSlackState& state_;
  ProximalPoint proximal_;
  Vector point_;                        // at which the oracle is asked in this round
  double lowest_objective_ = HUGE_VAL;  // of the mean w of a round, before any line search
  LaggingDual dual_;
  double highest_hoped_ = 0;
  double latest_objective_ = HUGE_VAL;  // likewise
  Moments sums_;                        // of this round's constraints
  double squared_norm_of_w_ = 0;        // at the end of the latest round

 private:
  double visit(std::size_t e, double least_gain);
  void prefetch_after(const Subset& order, std::size_t i) const;
  void return_to_origin_if_unbeaten();

  Random random_;
  WorkingSet::Scratch scratch_;
  double found_ = 0;           // the objective at point_
  bool has_improved_ = false;  // either bound, in this round
  double next_return_ = 0;     // the first pass at which the centre may go back to 0
};

std::unique_ptr<Passes> make_linear_passes(NSlackState& state);
std::unique_ptr<Passes> make_kernel_passes(NSlackState& state, KernelBlock& block);

}  // namespace ssvm
