// The loop around any solver. Where truths are only partly seen, the objective has each at its best completion,
//
//     ½‖w‖² + Σ Cᵢ maxᵧ violation(y, the completion of the highest score),
//
// which is not convex. Fixing the completions gives a convex bound on it that is tight at the present w. So rounds of
// completing and solving never raise it: the concave-convex procedure, as Yu and Joachims (2009) use it.
#include <algorithm>

#include "learners/completions.hpp"
#include "learners/referee.hpp"

namespace ssvm {
namespace {

/// While completions still change, a round is solved only to this share of what the last one gained.
constexpr double loosest_tolerance = 0.1;
constexpr double share_of_gain = 0.3;
/// A convex round mostly keeps the completions that it is given, so unknown labels are first guessed by a perceptron.
constexpr std::size_t guessing_epochs = 5;

std::unique_ptr<ConvexSolver> make_solver(const Job& job, Space& space, Referee& referee) {
  if (job.options.solver == Solver::smo) return smo(job, space, referee);
  if (job.options.solver == Solver::coordinate) return coordinate(job, space, referee);
  if (job.options.solver == Solver::multiclass) return multiclass(job, space, referee);
  return job.options.solver == Solver::one_slack ? one_slack(job, space, referee) : n_slack(job, space, referee);
}

class Optimiser {
 public:
  explicit Optimiser(const Job& job)
      : job_(job),
        referee_(job.options, job.control, ledger_),
        space_(job.space()),
        solver_(make_solver(job, space_, referee_)) {}

  Solution run() && {
    if (!solver_) return {};
    const Checkpoints::State state = [&](Archive& archive) {
      archive(referee_, *solver_);
      if (job_.completions != nullptr) archive(job_.completions->truths);
    };
    Checkpoints* const checkpoints = job_.control.checkpoints;
    StopRule& stop_rule = job_.stop_rule;
    const bool is_whole = completes([&] {
      if (checkpoints != nullptr && checkpoints->restore(state)) {
        stop_rule.deduct(referee_.seconds());
      } else {
        begin();
      }
      do {
        while (!referee_.finished()) {
          stop_rule.between_steps(state);
          solver_->step();
        }
      } while (begins_another_round());
    });
    if (!is_whole) referee_.cut_off(stop_rule.is_signalled() || !stop_rule.is_out_of_time());
    if (job_.completions != nullptr) ledger_.summary.dual = NAN;  // it bounds only the last round
    return solution();
  }

 private:
  void begin() {
    if (Completions* const completions = job_.completions) {
      completions->guess(job_, space_);
      if (job_.control.start != nullptr) {
        complete_at(space_.vector_of(*job_.control.start, job_.examples), Hidden::free);
      } else if (completions->has_unknown_labels(job_.examples)) {
        complete_at(perceptron_weights(job_, space_, guessing_epochs), Hidden::kept);
      }
      referee_.reopen(loosest_tolerance);
    }
    solver_->begin(job_.control.start);
  }

  std::vector<TruthMove> complete_at(const Vector& w, Hidden hidden) {
    referee_.count_oracle_calls(job_.examples.size());
    return job_.completions->complete_all(job_, space_, w, hidden);
  }

  /// Once a round has ended.
  bool begins_another_round() {
    if (job_.completions == nullptr) return false;
    Summary& summary = ledger_.summary;
    const double earlier = summary.rounds.empty() ? HUGE_VAL : summary.rounds.back().primal;
    const double objective = std::isnan(summary.primal) ? ledger_.latest.found : summary.primal;
    summary.rounds.push_back({summary.seconds, summary.passes, objective, summary.dual});
    if (summary.status == status::stopped) return false;

    const std::vector<TruthMove> moves = complete_at(solver_->best, Hidden::free);
    const double gain = moves.empty() ? 0 : earlier / objective - 1;
    if (gain <= job_.options.tolerance && referee_.tolerance() == job_.options.tolerance) {
      if (summary.status == status::converged) summary.status = status::local;
      return false;
    }
    referee_.reopen(std::min(share_of_gain * gain, referee_.tolerance()));
    if (moves.empty()) return true;
    referee_.forget_bounds();
    solver_->follow(moves);
    return true;
  }

  /// The solver is let go before the weights are copied out, since both may be large.
  Solution solution() {
    solver_->conclude();
    const Vector best = std::move(solver_->best);
    const std::optional<double> intercept = solver_->free_intercept;
    solver_.reset();
    Solution solution{space_.weights(best), ledger_.summary};
    if (intercept) {
      solution.weights.intercept = Matrix(1, 1);
      solution.weights.intercept(0, 0) = *intercept;
    }
    return solution;
  }

  const Job& job_;
  Ledger ledger_;
  Referee referee_;
  Space space_;
  std::unique_ptr<ConvexSolver> solver_;
};

}  // namespace

Solution optimise(const Job& job) { return Optimiser(job).run(); }

}  // namespace ssvm
