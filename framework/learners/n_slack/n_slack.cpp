// The n-slack cutting-plane method (Tsochantaridis, Joachims, Hofmann and Altun, 2005). Each example i has a working
// set of constraints ξᵢ ≥ bᵢⱼ − w·aᵢⱼ, and the dual over them is
//
//     maximise  Σ α b − ½‖v‖²,   v = Σ α a,   α ≥ 0,   Σⱼ αᵢⱼ ≤ Cᵢ for each example i.
//
// A round improves α, and then asks the oracle about every example, on all cores. That gives both an upper bound and
// the next constraints. How α is improved is left to a strategy: linear passes, kernel passes or Newton's method.
#include "learners/n_slack/passes.hpp"
#include "learners/solver.hpp"

namespace ssvm {
namespace {

std::unique_ptr<Passes> passes_for(NSlackState& state) {
  KernelBlock* const block = state.space.kernel_block();
  return block != nullptr ? make_kernel_passes(state, *block) : make_linear_passes(state);
}

class NSlack final : public ConvexSolver {
 public:
  NSlack(const Job& job, Space& space, Referee& referee)
      : state_(job, space, referee, best), passes_(passes_for(state_)) {
    best = space.zero();
  }

  void begin(const Weights* start) override {
    state_.referee.offer_primal(state_.cuts.evaluate(best, Cuts::Purpose::measure));
    if (start == nullptr) return;
    Vector given = state_.space.vector_of(*start, state_.job.examples);
    if (!state_.referee.offer_primal(state_.cuts.evaluate(given, Cuts::Purpose::cut))) return;
    passes_->start_at(given);
    best = std::move(given);
  }

  void step() override {
    Strategy& strategy = passes_->next_strategy();
    strategy.ascend_dual();
    strategy.offer_primal();
    strategy.offer_dual();
    strategy.update_proximal_term();
    strategy.verify_if_due();
  }

  void update_truths(std::span<const TruthMove> moves) override {
    passes_->update_truths(moves);
    state_.referee.offer_primal(state_.cuts.evaluate(best, Cuts::Purpose::cut));
  }

  void serialize(Archive& archive) override { archive(state_.cuts, state_.gap, *passes_, best); }

  Weights model() override { return state_.space.weights(best); }

  Violator known_violator(std::size_t i, const ssvm_scores& scores) override {
    return state_.cuts.most_violated(best, state_.job.examples[i], scores);
  }

  void recompute_dual() override { passes_->recompute_dual(); }

 private:
  NSlackState state_;
  std::unique_ptr<Passes> passes_;
};

std::unique_ptr<ConvexSolver> make_n_slack(const Job& job, Space& space, Referee& referee) {
  if (job.options.is_linear()) space.scale_heavy_columns(false);
  return std::make_unique<NSlack>(job, space, referee);
}

}  // namespace

const Solver n_slack_solver{
    .name = "n-slack", .make = make_n_slack, .asks_oracle = true, .takes_squared_penalty = true, .takes_l1 = true};

}  // namespace ssvm
