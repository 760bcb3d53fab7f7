// Passes for explicit weights. A move is cheap there, and an oracle call is expensive beside it, so the passes keep to
// the known constraints.
#include "learners/n_slack/dense_rounds.hpp"
#include "learners/n_slack/passes.hpp"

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
/// The passes are slow once so many rounds in a row have not brought the objective down to this share.
constexpr std::size_t most_level_rounds = 5;
constexpr double descent = 0.95;
/// Dense rounds are not begun once the gap is within this many tolerances.
constexpr double nearly_closed = 10;

class LinearPasses final : public Passes {
 public:
  explicit LinearPasses(NSlackState& state) : Passes(state), dense_(state, proximal_) {}

  Strategy& next_strategy() override {
    const bool is_slow = level_rounds_ >= most_level_rounds && state_.gap > nearly_closed * state_.referee.tolerance();
    if (is_slow && dense_.are_worth_beginning()) {
      recompute_dual();
      dense_.begin();
    }
    if (dense_.are_running()) return dense_;
    return *this;
  }

  void offer_primal() override {
    const double to_beat = descent * lowest_objective_;
    const double saved = lengthen_point_if_it_pays();
    offer_point(evaluate_point(saved));
    level_rounds_ = latest_objective_ < to_beat ? 0 : level_rounds_ + 1;
  }

  void update_proximal_term() override {
    Passes::update_proximal_term();
    is_nearly_separable_ = sums_.gain < most_gain_per_norm * squared_norm_of_w_;
  }

  void serialize(Archive& archive) override {
    Passes::serialize(archive);
    archive(dense_, level_rounds_, next_line_search_, is_nearly_separable_);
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

  DenseRounds dense_;
  std::size_t level_rounds_ = 0;  // since the objective last fell steeply
  double next_line_search_ = 0;   // in passes
  bool is_nearly_separable_ = false;
};

}  // namespace

std::unique_ptr<Passes> make_linear_passes(NSlackState& state) { return std::make_unique<LinearPasses>(state); }

}  // namespace ssvm
