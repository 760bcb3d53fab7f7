#include "learners/driver.hpp"

#include "learners/completions.hpp"

namespace ssvm {
namespace {

/// Of the tolerance: what may be spent to keep rounding out of the objective.
constexpr double share_for_margin = 0.02;

}  // namespace

Driver::Driver(const Job& job, Solver::Make make_solver)
    : job_(job),
      referee_(job.options, job.control, job.stop_rule.clock(), state_),
      space_(job.space()),
      solver_(make_solver(job, space_, referee_)) {}

Solution Driver::run(const Rounds& rounds) {
  if (!solver_) return {};
  const bool is_whole = completes([&] {
    if (!resume()) begin(rounds);
    do {
      solve();
    } while (rounds.begins_another());
  });
  if (!is_whole) {
    if (are_truths_moving()) referee_.forget_bounds();
    referee_.stop(job_.stop_rule.cause());
    prove();
  }
  solution_.summary = std::move(state_.summary);
  return std::move(solution_);
}

void Driver::serialize(Archive& archive) {
  archive(job_.stop_rule, referee_, *solver_);
  if (job_.completions != nullptr) archive(*job_.completions);
}

bool Driver::resume() {
  Checkpoints* const checkpoints = job_.control.checkpoints;
  if (checkpoints == nullptr || !checkpoints->restore(checkpoint_state_)) return false;
  job_.stop_rule.resume();
  return true;
}

void Driver::begin(const Rounds& rounds) {
  if (job_.completions != nullptr) job_.completions->guess(job_, space_);
  // To abandon the measuring of a start at the time limit would leave w = 0, which is worse.
  if (job_.control.start != nullptr) {
    job_.stop_rule.begin_conclusion();
  } else {
    job_.stop_rule.begin_steps();
  }
  rounds.prepare_first();
  solver_->begin(job_.control.start);
}

/// Takes steps until the referee ends the convex problem, and a certificate bears that out.
void Driver::solve() {
  do {
    while (!referee_.finished()) {
      measure_for_trace();
      between_steps();
      solver_->step();
    }
  } while (needs_proof() && !prove());
}

void Driver::measure_for_trace() {
  Bounds& latest = state_.summary.trace.back();
  if (!job_.control.measure || latest.passes != referee_.passes()) return;
  job_.stop_rule.off_the_clock([&] { job_.control.measure(solver_->model(), latest); });
  referee_.skip_cpu_time();
}

/// Offers the state to the checkpoints. After a signal, it saves the state and throws Cancelled.
void Driver::between_steps() {
  job_.stop_rule.end_step();
  Checkpoints* const checkpoints = job_.control.checkpoints;
  if (job_.stop_rule.is_signalled()) {
    if (checkpoints != nullptr) checkpoints->save(checkpoint_state_);
    throw Cancelled();
  }
  if (checkpoints != nullptr) checkpoints->offer(checkpoint_state_);
  job_.stop_rule.begin_steps();
}

/// A round that is solved loosely is never the last, unless it has been stopped.
bool Driver::needs_proof() const {
  return referee_.tolerance() == job_.options.tolerance || state_.summary.is_cut_short();
}

/// Makes the solver's model the solution. Returns whether the referee's verdict stands.
bool Driver::prove() {
  job_.stop_rule.begin_conclusion();
  std::optional<Certificate> certificate;
  const bool is_whole = completes([&] { take_model(certificate); });
  referee_.drop_running_dual();
  if (!is_whole) referee_.stop(Cause::signal);
  const bool stands = referee_.confirm(certificate);
  solution_.input_scores = certificate ? std::move(certificate->input_scores) : Matrix();
  return stands;
}

void Driver::take_model(std::optional<Certificate>& certificate) {
  solution_.weights = {};  // before its successor is made, since both may be large
  solution_.weights = solver_->model();
  if (job_.objective.surrogate == nullptr) return;
  if (job_.completions != nullptr && job_.completions->stage == Completions::Stage::unguessed) throw Cancelled();
  const auto known = [&](std::size_t i, const ssvm_scores& scores) {
    return are_truths_moving() ? Violator() : solver_->known_violator(i, scores);
  };
  const auto messages = [&](std::size_t i) { return solver_->messages(i); };
  certificate = certify(job_, space_, solution_.weights, {known, messages});
  if (needs_more_margin(*certificate)) try_more_margin(*certificate, {known, messages});
  if (referee_.has_running_dual()) solver_->recompute_dual();
}

/// On separable data under a huge C, the rounding of the examples on the margin can outweigh the whole objective.
bool Driver::needs_more_margin(const Certificate& certificate) const {
  const bool is_noticeable = certificate.allowance > share_for_margin * job_.options.tolerance * certificate.found;
  return is_noticeable && job_.objective.surrogate->form == Surrogate::Form::hinge && job_.control.share.count == 1;
}

/// Weights that are a little longer leave all those examples clear of it.
void Driver::try_more_margin(Certificate& certificate, const Hints& hints) {
  Weights longer = solution_.weights;
  for (Matrix* part : {&longer.input, &longer.intercept, &longer.edge, &longer.constant})
    scale(1 + share_for_margin * job_.options.tolerance, part->values);
  Certificate own = certify(job_, space_, longer, hints);
  if (!(own.bound < certificate.bound)) return;
  certificate = std::move(own);
  solution_.weights = std::move(longer);
}

bool Driver::are_truths_moving() const {
  return job_.completions != nullptr && job_.completions->stage == Completions::Stage::moving;
}

}  // namespace ssvm
