// Passes for weights in a kernel's space, where every example's scores are kept up. Reading a score is free there, and
// a move is expensive, since it changes every score. So the oracle is called before each visit, small moves are
// skipped, and on large data only some scores are kept up (shrinking.hpp).
#include "learners/n_slack/passes.hpp"
#include "learners/n_slack/pruning.hpp"
#include "learners/n_slack/shrinking.hpp"

namespace ssvm {
namespace {

/// A move must gain this share of what the mean example offered in the latest whole pass.
constexpr double worthwhile_gain = 0.5;
/// Pruning has degraded a model if it leaves a gap of more than this many tolerances.
constexpr double degraded_gap = 10;

class KernelPasses final : public Passes {
 public:
  KernelPasses(NSlackState& state, KernelBlock& block)
      : Passes(state), block_(block), shrinking_(state.job, block, state.cuts, proximal_) {
    // When truths change, w is moved outside a batch, where no move is damped.
    if (state.job.completions == nullptr) proximal_.precondition(block);
  }

  void ascend_dual() override {
    shrinking_.refocus();
    Passes::ascend_dual();
  }

  /// While some scores are stale, the objective is only an estimate, and the point is kept for verify_if_due().
  void offer_primal() override {
    if (shrinking_.is_on()) mean_ = point_;
    const double saved = state_.cuts.lengthen(point_, state_.gap);
    const Estimate objective = evaluate_point(saved);
    if (!shrinking_.is_on() && offer_point(objective)) are_scores_of_best_fresh_ = false;
  }

  void verify_if_due() override {
    Referee& referee = state_.referee;
    if (shrinking_.is_check_due(state_.gap, referee.tolerance())) verify_mean();
    if (!referee.is_closed()) return;
    const Vector v = recompute_dual();
    if (referee.is_closed() && !are_scores_of_best_fresh_) prune_best(v);
  }

  void update_truths(std::span<const TruthMove> moves) override {
    Passes::update_truths(moves);
    pruning_ = {};
  }

  void serialize(Archive& archive) override {
    Passes::serialize(archive);
    archive(shrinking_, pruning_, least_gain_, are_scores_of_best_fresh_);
  }

 private:
  Subset run_pass(Subset examples, bool /*is_first*/) override {
    const std::size_t all = state_.job.examples.size();
    const bool is_whole = examples.size() == all;
    // An example with no constraint is far from its margin.
    std::erase_if(examples, [&](std::size_t e) { return state_.cuts[e].empty(); });
    const Cuts::Purpose search = shrinking_.is_on() ? Cuts::Purpose::recombine : Cuts::Purpose::cut;
    PassResult result = visit_all(std::move(examples), {search, least_gain_});
    if (is_whole) least_gain_ = worthwhile_gain * result.total_gain / static_cast<double>(all);
    return std::move(result.moved);
  }

  double squared_norm_of_v() override {
    const Vector v = proximal_.v();
    return state_.space.inner(v, v);
  }

  /// Computes all the scores of the round's mean w afresh, and so its true objective.
  void verify_mean() {
    Referee& referee = state_.referee;
    Vector v = state_.space.zero();
    state_.cuts.sum_up(v);
    if (state_.gap <= referee.tolerance()) {
      pruning_.finish(block_, mean_, v, state_.job.options.tolerance, referee.passes());
    } else {
      pruning_.trim(block_, mean_, v, state_.job.options.tolerance);
    }
    shrinking_.adopt_scores(mean_);
    const double saved = state_.cuts.lengthen(mean_, state_.gap);
    const Estimate objective = state_.cuts.evaluate(mean_, Cuts::Purpose::cut);
    lowest_objective_ = objective.found + saved;  // the estimates since the last check were too low
    if (referee.offer_primal(objective)) {
      std::swap(state_.best, mean_);
      are_scores_of_best_fresh_ = true;
    }
    shrinking_.note_check(1 - referee.bounds().dual / objective.found);
  }

  /// Drops from the model the rows that v = Σ α a does not use.
  void prune_best(const Vector& v) {
    Referee& referee = state_.referee;
    Vector model = state_.best;
    pruning_.finish(block_, model, v, state_.job.options.tolerance, referee.passes());
    state_.cuts.lengthen(model, state_.gap);
    const Estimate objective = state_.cuts.evaluate(model, Cuts::Purpose::cut);
    referee.replace_primal(objective);
    // Training may be cut off before it has made up for a degraded model, so the better one is kept until then.
    const bool is_degraded = 1 - referee.bounds().dual / objective.found > degraded_gap * referee.tolerance();
    if (!is_degraded) state_.best = std::move(model);
  }

  KernelBlock& block_;
  Shrinking shrinking_;
  Pruning pruning_;
  Vector mean_;  // of this round's passes, before the line search
  double least_gain_ = 0;
  bool are_scores_of_best_fresh_ = false;  // and not kept up step by step
};

}  // namespace

std::unique_ptr<Passes> make_kernel_passes(NSlackState& state, KernelBlock& block) {
  return std::make_unique<KernelPasses>(state, block);
}

}  // namespace ssvm
