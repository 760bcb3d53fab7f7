#include "learners/n_slack/newton_rounds.hpp"

#include "learners/newton/handover.hpp"
#include "learners/newton/lagrangian.hpp"
#include "learners/newton/proximal_problem.hpp"

namespace ssvm {
namespace {

/// Steps on a proximal problem end once its gap is this share of what it promises. They also end at the usual number,
/// if they have gained.
constexpr double accuracy = 0.6;
constexpr std::size_t usual_steps = 3;
constexpr std::size_t most_steps = 50;
/// It promises too little with less than this share of the gap that would end training.
constexpr double least_promise = 0.3;
constexpr double cut_of_kappa = 10;
constexpr std::size_t most_cuts = 10;
/// κ shrinks by this factor when a point gains, and grows by it when one loses more than it had promised.
constexpr double kappa_factor = 3;
/// New constraints need a smaller σ than the last round ended with.
constexpr double softening = 1.5;

/// All of a linear model's w.
std::vector<WeightTable> parts_of(const Layout& layout, const Space& space) {
  std::vector<WeightTable> parts;
  const std::array columns{layout.input.columns, layout.edge.columns, layout.constant.columns};
  for (const ssvm_block block : {SSVM_INPUT, SSVM_EDGE, SSVM_CONSTANT}) {
    const std::size_t size = space.size_of(block);
    if (size > 0) parts.push_back({space.offset(block), size / padded(columns[block]), columns[block]});
  }
  return parts;
}

}  // namespace

// A bundle method is slow to come from afar, so the passes first bring the objective near its optimum. The fewer the
// examples are beside the weights, the more rounds it needs to gather constraints.
bool NewtonRounds::are_due() const {
  constexpr double least_rounds = 15;
  constexpr double level = 1.1;
  const Referee& referee = state_.referee;
  // The centre and κ follow the objective, which an approximate oracle cannot tell.
  if (state_.job.problem.oracle.oracle().guarantee == SSVM_APPROXIMATE) return false;
  if (state_.cuts.count() == 0 || referee.halfway().primal > level * referee.objective()) return false;
  const std::vector<WeightTable> parts = parts_of(state_.job.problem.features.layout(), state_.space);
  const double of_step = work_of_step(parts, static_cast<double>(state_.cuts.count()), 2 * state_.work_of_visit());
  const double rounds =
      least_rounds + static_cast<double>(state_.space.size()) / static_cast<double>(state_.job.examples.size());
  const double of_pass = state_.work_of_round();
  return is_newton_due(referee, of_pass, rounds * (of_pass + usual_steps * of_step));
}

void NewtonRounds::begin(double kappa) {
  constexpr double share_of_kappa = 0.1;
  kappa_ = share_of_kappa * kappa;
  centre_ = state_.best;
  measure_centre();
}

void NewtonRounds::measure_centre() { at_centre_ = state_.cuts.evaluate(centre_, Cuts::Purpose::cut).found; }

/// Goes on from point_ and the shares, and moves both. Returns the most that the proximal problem can gain.
double NewtonRounds::solve_near_centre(const WrittenConstraints& known, Vector& shares) {
  const Job& job = state_.job;
  const double least = least_promise * state_.referee.closing_gap();
  const ProximalProblem problem(known, kappa_, known.variables_of(centre_));
  AugmentedLagrangian lagrangian(problem, job.options.penalty == Penalty::squared, job.problem.cancellation);
  lagrangian.resume(problem.variables_of(known.variables_of(point_)), std::move(shares), sigma_);
  // New constraints may show that a search at the centre had ended early.
  if (point_ == centre_) at_centre_ = std::max(at_centre_, lagrangian.primal() + problem.constant());
  const double to_beat = at_centre_ - problem.constant();
  for (std::size_t steps = 1; steps <= most_steps; ++steps) {
    const double promise = to_beat - lagrangian.primal() + lagrangian.sums().complementarity;
    lagrangian.step(accuracy * std::max(promise, least));
    if (lagrangian.primal() - lagrangian.dual() <= accuracy * std::max(to_beat - lagrangian.dual(), least)) break;
    if (steps >= usual_steps && lagrangian.primal() < to_beat) break;
  }
  shares = lagrangian.p();
  sigma_ = lagrangian.sigma();
  known.copy_to(problem.weights_of(lagrangian.model()), point_);
  expected_ = job.objective.regulariser.value(state_.space, point_) + lagrangian.risk();
  return to_beat - lagrangian.dual();
}

void NewtonRounds::ascend_dual() {
  const Job& job = state_.job;
  const double closing_gap = state_.referee.closing_gap();
  WrittenConstraints known(parts_of(job.problem.features.layout(), state_.space),
                           job.objective.regulariser.penalties(state_.space), state_.space.thresholds());
  state_.cuts.write_out(state_.space.zero(), known);
  Vector shares = known.finish();
  if (sigma_ == 0) sigma_ = first_sigma(known.offsets);
  sigma_ /= softening;
  point_ = centre_;
  dual_ = 0;
  for (std::size_t cuts = 0;; ++cuts) {
    const double promise = solve_near_centre(known, shares);
    dual_ = std::max(dual_, state_.cuts.dual_of(known, shares));
    const bool is_proven = at_centre_ - dual_ < (1 - least_promise / 3) * closing_gap;
    if (promise > least_promise * closing_gap || is_proven || cuts == most_cuts) break;
    kappa_ /= cut_of_kappa;
  }
  state_.cuts.adopt(known, shares);
}

void NewtonRounds::offer_primal() {
  const Estimate objective = state_.cuts.evaluate(point_, Cuts::Purpose::cut);
  found_ = objective.found;
  // Rounds that gain nothing must keep their constraints, or they could repeat themselves for ever.
  state_.cuts.end_round(point_, found_ < at_centre_ ? Cuts::Idle::drop : Cuts::Idle::keep);
  if (state_.referee.offer_primal(objective)) state_.best = point_;
}

// The dual may lag far behind, so the searches go by what the round has hoped to gain.
void NewtonRounds::offer_dual() {
  state_.referee.offer_dual(dual_);
  const double gap = std::min(found_, at_centre_) - state_.referee.bounds().dual;
  state_.set_gap(std::min(gap, std::max(at_centre_ - expected_, state_.referee.closing_gap())) / at_centre_);
}

void NewtonRounds::update_proximal_term() {
  const double promise = at_centre_ - expected_;
  if (found_ < at_centre_) {
    centre_ = point_;
    at_centre_ = found_;
    kappa_ /= kappa_factor;
  } else if (promise > 0 && found_ - at_centre_ > promise) {
    kappa_ *= kappa_factor;
  }
}

}  // namespace ssvm
