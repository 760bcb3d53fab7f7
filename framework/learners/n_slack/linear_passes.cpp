// Passes for explicit weights. A move is cheap there, and an oracle call is expensive beside it, so the passes keep to
// the known constraints.
#include "learners/n_slack/newton_rounds.hpp"
#include "learners/n_slack/passes.hpp"
#include "learners/newton/handover.hpp"
#include "learners/newton/repair.hpp"

namespace ssvm {
namespace {

/// While the gap is wider, constraints go stale so fast that a round's first pass asks the oracle too.
constexpr double wide_gap = 0.7;
/// A line search has paid if it saved this share of the gap. If not, the next waits until the passes have grown by this
/// factor.
constexpr double worthwhile_saving = 0.1;
constexpr double line_search_backoff = 1.5;
/// At the optimum, Σ α b is ‖w‖² plus the cost of the slacks. Below this many times ‖w‖², the data are nearly
/// separable.
constexpr double most_gain_per_norm = 2;

class LinearPasses final : public Passes {
 public:
  explicit LinearPasses(NSlackState& state) : Passes(state), newton_(state) {}

  Strategy& next_strategy() override {
    if (!newton_.are_running() && newton_.are_due()) {
      recompute_dual();
      newton_.begin(proximal_.kappa());
    }
    if (newton_.are_running()) return newton_;
    return *this;
  }

  void offer_primal() override { offer_point(evaluate_point(lengthen_point_if_it_pays())); }

  void update_proximal_term() override {
    Passes::update_proximal_term();
    is_nearly_separable_ = sums_.gain < most_gain_per_norm * squared_norm_of_w_;
  }

  void verify_if_due() override {
    Passes::verify_if_due();
    const std::vector<WeightTable>& heavy = state_.space.heavy_tables();
    if (heavy.empty()) return;
    const double of_step = work_of_step(heavy, static_cast<double>(state_.cuts.count()), 2 * state_.work_of_visit());
    if (repairs_.is_due(state_.referee, dual_, state_.work_of_round(), of_step)) repair_dual();
  }

  void update_truths(std::span<const TruthMove> moves) override {
    Passes::update_truths(moves);
    if (newton_.are_running()) newton_.measure_centre();
  }

  void serialize(Archive& archive) override {
    Passes::serialize(archive);
    archive(newton_, repairs_, next_line_search_, is_nearly_separable_);
  }

 private:
  Subset run_pass(Subset examples, bool is_first) override {
    PassOptions options;
    if (is_first && state_.gap > wide_gap) options.search = Cuts::Purpose::cut;
    return visit_all(std::move(examples), options).moved;
  }

  double squared_norm_of_v() override { return proximal_.squared_norm_of_v(); }

  /// The line search reads every known constraint, so one that saves little is not tried again for a while.
  double lengthen_point_if_it_pays() {
    const Referee& referee = state_.referee;
    if (!is_nearly_separable_ || referee.passes() < next_line_search_) return 0;
    const double saved = state_.cuts.lengthen(point_, state_.gap);
    const bool has_paid = saved > worthwhile_saving * (referee.bounds().primal - referee.bounds().dual);
    next_line_search_ = has_paid ? 0 : line_search_backoff * (referee.passes() + 1);
    return saved;
  }

  /// The passes go on from their own α.
  void repair_dual() {
    const Job& job = state_.job;
    WrittenConstraints heavy(state_.space.heavy_tables(), job.objective.regulariser.penalties(state_.space),
                             state_.space.thresholds());
    state_.cuts.write_out(state_.best, heavy);
    const Vector shares = repaired_shares(heavy, state_.best, job.options.penalty == Penalty::squared,
                                          state_.referee.closing_gap(), job.problem.cancellation);
    state_.referee.offer_dual(state_.cuts.dual_of(heavy, shares));
  }

  NewtonRounds newton_;
  RepairSchedule repairs_;
  double next_line_search_ = 0;  // in passes
  bool is_nearly_separable_ = false;
};

}  // namespace

std::unique_ptr<Passes> make_linear_passes(NSlackState& state) { return std::make_unique<LinearPasses>(state); }

}  // namespace ssvm
