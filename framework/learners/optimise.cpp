// The loop around any solver. Where truths are only partly seen, the objective has each at its best completion,
//
//     ½‖w‖² + Σ Cᵢ maxᵧ violation(y, the completion of the highest score),
//
// which is not convex. Fixing the completions gives a convex bound on it that is tight at the present w. So rounds of
// completing and solving never raise it: the concave-convex procedure, as Yu and Joachims (2009) use it.
#include <algorithm>

#include "learners/completions.hpp"
#include "learners/referee.hpp"
#include "learners/solver.hpp"

namespace ssvm {
namespace {

/// While completions still change, a round is solved only to this share of what the last one gained.
constexpr double loosest_tolerance = 0.1;
constexpr double share_of_gain = 0.3;
/// A convex round mostly keeps the completions that it is given, so unknown labels are first guessed by a perceptron.
constexpr std::size_t guessing_epochs = 5;

class Optimiser {
 public:
  explicit Optimiser(const Job& job)
      : job_(job),
        referee_(job.options, job.control, job.stop_rule.clock(), state_),
        space_(job.space()),
        solver_((is_relaxed() ? make_relaxed_solver : find_solver(job.options.solver)->make)(job, space_, referee_)) {}

  Solution run() && {
    if (!solver_) return {};
    const bool is_whole = completes([&] {
      resume_or_begin();
      do {
        solve();
      } while (begins_another_round());
    });
    if (!is_whole) conclude_unfinished();
    if (job_.completions != nullptr) state_.summary.dual = NAN;  // it bounds only the last round
    if (is_relaxed()) tell_of_relaxation();
    state_.summary.prove_trace();
    solution_.summary = state_.summary;
    return std::move(solution_);
  }

 private:
  bool is_relaxed() const { return job_.options.relaxation == Relaxation::lp; }

  void tell_of_relaxation() {
    Summary& summary = state_.summary;
    if (summary.status == status::converged) summary.status = status::relaxed;
    if (summary.status == status::stopped) summary.reason += "; the bounds are those of the LP-relaxed problem";
  }

  void serialize(Archive& archive) {
    archive(job_.stop_rule, referee_, *solver_);
    if (job_.completions != nullptr) archive(job_.completions->truths);
  }

  /// Takes steps until the referee ends the convex problem, and a certificate bears that out.
  void solve() {
    do {
      while (!referee_.finished()) {
        job_.stop_rule.between_steps(checkpoint_state_);
        solver_->step();
      }
    } while (needs_proof() && !prove());
  }

  /// A round that is solved loosely is never the last, unless it has been stopped.
  bool needs_proof() const {
    return referee_.tolerance() == job_.options.tolerance || state_.summary.status == status::stopped;
  }

  /// Makes the solver's model the solution. Returns whether the referee's verdict stands.
  bool prove() {
    job_.stop_rule.begin_conclusion();
    std::optional<Certificate> certificate;
    const bool is_whole = completes([&] { take_model(certificate); });
    referee_.drop_running_dual();
    if (!is_whole) referee_.stop(Cause::signal);
    const bool stands = referee_.confirm(certificate);
    solution_.input_scores = certificate ? std::move(certificate->input_scores) : Matrix();
    return stands;
  }

  void take_model(std::optional<Certificate>& certificate) {
    solution_.weights = {};  // before its successor is made, since both may be large
    solution_.weights = solver_->model();
    if (!has_truths_) throw Cancelled();
    const auto known = [&](std::size_t i, const ssvm_scores& scores) {
      return are_truths_moving_ ? Violator() : solver_->known_violator(i, scores);
    };
    const auto messages = [&](std::size_t i) { return solver_->messages(i); };
    certificate = certify(job_, space_, solution_.weights, {known, messages});
    if (referee_.has_running_dual()) solver_->recompute_dual();
  }

  void conclude_unfinished() {
    if (are_truths_moving_) referee_.forget_bounds();
    referee_.stop(job_.stop_rule.cause());
    prove();
    if (job_.completions != nullptr && state_.summary.status == status::converged) referee_.stop(Cause::time_limit);
  }

  void resume_or_begin() {
    Checkpoints* const checkpoints = job_.control.checkpoints;
    if (checkpoints != nullptr && checkpoints->restore(checkpoint_state_)) {
      has_truths_ = true;
      job_.stop_rule.resume();
      return;
    }
    Completions* const completions = job_.completions;
    if (completions != nullptr) completions->guess(job_, space_);
    has_truths_ = true;
    job_.stop_rule.begin_steps();
    if (completions != nullptr) {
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
    Summary& summary = state_.summary;
    const double earlier = summary.rounds.empty() ? HUGE_VAL : summary.rounds.back().primal;
    const double objective = std::isnan(summary.primal) ? state_.latest.found : summary.primal;
    summary.rounds.push_back({summary.seconds, summary.passes, objective, summary.dual});
    if (summary.status == status::stopped || summary.status == status::interrupted) return false;
    job_.stop_rule.begin_steps();
    are_truths_moving_ = true;
    const std::vector<TruthMove> moves = complete_at(solver_->best, Hidden::free);
    const double gain = moves.empty() ? 0 : earlier / objective - 1;
    if (gain <= job_.options.tolerance && referee_.tolerance() == job_.options.tolerance) {
      if (summary.status == status::converged) summary.status = status::local;
      return false;
    }
    referee_.reopen(std::min(share_of_gain * gain, referee_.tolerance()));
    if (!moves.empty()) {
      referee_.forget_bounds();
      solver_->update_truths(moves);
    }
    are_truths_moving_ = false;
    return true;
  }

  const Job& job_;
  RefereeState state_;
  Referee referee_;
  Space space_;
  std::unique_ptr<ConvexSolver> solver_;
  Checkpoints::State checkpoint_state_ = [this](Archive& archive) { serialize(archive); };
  bool has_truths_ = false;         // each example has an output for its truth, as a certificate needs
  bool are_truths_moving_ = false;  // the solver's constraints may then be those of earlier truths
  Solution solution_;
};

}  // namespace

Solution optimise(const Job& job) {
  Solution exact = Optimiser(job).run();
  if (job.options.relaxation != Relaxation::automatic || exact.summary.cause != Cause::loose_bounds) return exact;

  LearnerOptions options = job.options;
  options.relaxation = Relaxation::lp;
  Control control = job.control;
  control.checkpoints = nullptr;  // they hold the first problem, from which a later run comes here again
  control.share = {};
  Solution relaxed =
      Optimiser({job.problem, job.examples, options, control, job.stop_rule, job.weights, job.completions}).run();
  if (!relaxed.summary.is_cut_short() || relaxed.summary.primal < exact.summary.primal) return relaxed;
  if (relaxed.summary.cause == Cause::signal) {
    exact.summary.end(Cause::signal);
  } else {
    exact.summary.reason += ", and the LP-relaxed problem was stopped before it had a better model";
  }
  return exact;
}

}  // namespace ssvm
