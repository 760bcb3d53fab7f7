#include "learners/n_slack/passes.hpp"

#include <algorithm>
#include <utility>

namespace ssvm {
namespace {

/// A round makes at least this many visits per example, in passes over fewer and fewer of them.
constexpr double visits_per_round = 1.5;

/// Within this gap, a w = 0 that no point has beaten is a better centre than the last w.
constexpr double near_origin = 0.01;

}  // namespace

Passes::Passes(NSlackState& state)
    : state_(state),
      proximal_(state.space.size(), state.space.own_size(), state.space.scaled_weights(), state.space.thresholds(),
                state.job.problem.examples.inputs().input.rows, state.job.problem.examples.size()),
      random_(state.job.options.seed) {}

void Passes::serialize(Archive& archive) {
  archive(proximal_, random_, lowest_objective_, highest_hoped_, next_return_);
}

void Passes::ascend_dual() {
  const Subset& examples = state_.job.examples;
  const auto pass = [&](Subset some, std::size_t number) { return run_pass(std::move(some), number == 0); };
  point_.resize(state_.space.size());
  proximal_.ascend(examples, visits_per_round * static_cast<double>(examples.size()), pass, point_);
}

Passes::PassResult Passes::visit_all(Subset examples, const PassOptions& options) {
  Space& space = state_.space;
  random_.shuffle(examples);
  PassResult result;
  for (std::size_t first = 0; first < examples.size();) {
    state_.job.problem.cancellation.check();
    const ExampleList batch = space.next_batch(std::span(examples).subspan(first));
    space.open_batch(proximal_.w, batch);
    if (options.search) state_.cuts.separate(proximal_.w, batch, *options.search);
    for (std::size_t i = first; i < first + batch.size(); ++i) {
      prefetch_after(examples, i);
      const double gain = visit(examples[i], options.least_gain);
      result.total_gain += gain;
      if (gain > options.least_gain) result.moved.push_back(examples[i]);
    }
    space.flush(proximal_.w);
    first += batch.size();
  }
  return result;
}

/// Returns what a step on the example would add to the dual, and takes the step if that is more than `least_gain`.
double Passes::visit(std::size_t e, double least_gain) {
  WorkingSet& set = state_.cuts[e];
  if (set.empty()) return 0;
  scratch_.scores.resize(set.entries().size());
  state_.space.gather(proximal_.w, e, set.entries(), scratch_.scores.data());
  const double gain = set.improve({proximal_.step(), least_gain}, scratch_);
  if (gain > least_gain) state_.space.scatter(proximal_.w, e, set.entries(), scratch_.amounts.data());
  return gain;
}

/// A visit in random order would wait for memory three times in a row: for the set, its arrays and their rows.
void Passes::prefetch_after(const Subset& order, std::size_t i) const {
  constexpr std::size_t to_set = 9;
  constexpr std::size_t to_arrays = 5;
  constexpr std::size_t to_rows = 2;
  if (i + to_set >= order.size()) return;
  Cuts& cuts = state_.cuts;
  prefetch(&cuts[order[i + to_set]], 1);
  cuts[order[i + to_arrays]].prefetch_arrays();
  state_.space.prefetch_rows(order[i + to_rows], cuts[order[i + to_rows]].entries());
}

Estimate Passes::evaluate_point(double saved) {
  const Estimate objective = state_.cuts.evaluate(point_, Cuts::Purpose::cut);
  sums_ = state_.cuts.end_round(point_, Cuts::Idle::drop);
  found_ = objective.found;
  latest_objective_ = objective.found + saved;
  has_improved_ = latest_objective_ < lowest_objective_;
  lowest_objective_ = std::min(lowest_objective_, latest_objective_);
  return objective;
}

bool Passes::offer_point(const Estimate& objective) {
  const bool is_best = state_.referee.offer_primal(objective);
  if (is_best) std::swap(state_.best, point_);
  return is_best;
}

void Passes::offer_dual() {
  dual_ = {.hoped = sums_.gain - squared_norm_of_v() / 2};
  proximal_.correct_for_scaled(dual_);
  if (state_.referee.offer_running_dual(dual_.value())) has_improved_ = true;
  if (dual_.lag > 0 && dual_.hoped > highest_hoped_) has_improved_ = true;
  highest_hoped_ = std::max(highest_hoped_, dual_.hoped);
  state_.set_gap(std::abs(1 - dual_.hoped / found_));
}

void Passes::update_proximal_term() {
  squared_norm_of_w_ = state_.space.inner(proximal_.w, proximal_.w);
  proximal_.end_round(sums_, squared_norm_of_w_, has_improved_);
  return_to_origin_if_unbeaten();
}

/// Where the optimum is at or near w = 0, κ is so large that the centre would take thousands of passes to come back.
void Passes::return_to_origin_if_unbeaten() {
  const Referee& referee = state_.referee;
  if (!referee.is_origin_unbeaten() || referee.bounds().gap() > near_origin || referee.passes() < next_return_) return;
  proximal_.clear_centre();
  next_return_ = 2 * referee.passes();
}

void Passes::verify_if_due() {
  if (state_.referee.is_closed()) recompute_dual();
}

Vector Passes::recompute_dual() {
  Vector v = std::exchange(point_, {});  // w may be too large to keep one more vector of its size
  v.resize(state_.space.size());
  state_.space.flush(v);  // discards the moves of a step that was cut off
  state_.referee.drop_running_dual();
  state_.referee.offer_dual(state_.cuts.sum_up(v));
  return v;
}

void Passes::update_truths(std::span<const TruthMove> moves) {
  Space& space = state_.space;
  for (const auto& [e, difference] : moves) {
    const double weight =
        state_.cuts[e].move_truth(difference, state_.job.problem.method.rescaling, space, e, scratch_);
    scratch_.amounts = difference.coefficients;
    for (double& amount : scratch_.amounts) amount *= -weight * proximal_.step();
    space.scatter(proximal_.w, e, difference.entries, scratch_.amounts.data());
  }
  space.flush(proximal_.w);
  lowest_objective_ = HUGE_VAL;
  highest_hoped_ = 0;
}

}  // namespace ssvm
