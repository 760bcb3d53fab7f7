// Where truths are only partly seen, the objective has each at its best completion,
//
//     ½‖w‖² + Σ Cᵢ maxᵧ violation(y, the completion of the highest score),
//
// which is not convex. Fixing the completions gives a convex bound on it that is tight at the present w. So rounds of
// completing and solving never raise it: the concave-convex procedure, as Yu and Joachims (2009) use it.
#include <algorithm>

#include "learners/baselines/perceptron.hpp"
#include "learners/completions.hpp"
#include "learners/driver.hpp"

namespace ssvm {
namespace {

/// While completions still change, a round is solved only to this share of what the last one gained.
constexpr double loosest_tolerance = 0.1;
constexpr double share_of_gain = 0.3;
/// A convex round mostly keeps the completions that it is given, so unknown labels are first guessed by a perceptron.
constexpr std::size_t guessing_epochs = 5;

class LatentRounds {
 public:
  LatentRounds(const Job& job, Driver& driver)
      : job_(job), completions_(*job.completions), driver_(driver), referee_(driver.referee()) {}

  Solution run() {
    Solution solution = driver_.run({[&] { prepare_first(); }, [&] { return begins_another(); }});
    // Time may run out in a round whose gap then proves to be closed. That is not yet a local optimum.
    if (solution.summary.status == status::converged) solution.summary.end(Cause::time_limit);
    return solution;
  }

 private:
  void prepare_first() {
    if (job_.control.start != nullptr) {
      complete_at(driver_.space().vector_of(*job_.control.start, job_.examples), Hidden::free);
    } else if (completions_.has_unknown_labels(job_.examples)) {
      complete_at(perceptron_weights(job_, driver_.space(), guessing_epochs), Hidden::kept);
    }
    referee_.reopen(loosest_tolerance);
  }

  bool begins_another() {
    Summary& summary = driver_.summary();
    const double earlier = summary.rounds.empty() ? HUGE_VAL : summary.rounds.back().primal;
    const double objective = referee_.objective();
    summary.rounds.emplace_back(summary).primal = objective;
    if (summary.is_cut_short()) return false;
    job_.stop_rule.begin_steps();
    completions_.stage = Completions::Stage::moving;
    const std::vector<TruthMove> moves = complete_at(driver_.solver().best, Hidden::free);
    const double gain = moves.empty() ? 0 : earlier / objective - 1;
    if (gain <= job_.options.tolerance && referee_.tolerance() == job_.options.tolerance) {
      if (summary.status == status::converged) summary.status = status::local;
      return false;
    }
    referee_.reopen(std::min(share_of_gain * gain, referee_.tolerance()));
    if (!moves.empty()) {
      referee_.forget_bounds();
      driver_.solver().update_truths(moves);
    }
    completions_.stage = Completions::Stage::settled;
    return true;
  }

  std::vector<TruthMove> complete_at(const Vector& w, Hidden hidden) {
    referee_.count_oracle_calls(job_.examples.size());
    return completions_.complete_all(job_, driver_.space(), w, hidden);
  }

  const Job& job_;
  Completions& completions_;
  Driver& driver_;
  Referee& referee_;
};

}  // namespace

Solution minimise(const Job& job) {
  Driver driver(job, solver_for(job.objective.surrogate->form, job.options.solver).make);
  Solution solution = job.completions != nullptr ? LatentRounds(job, driver).run() : driver.run();
  if (!job.is_latent()) return solution;
  if (solution.summary.status == status::converged) solution.summary.status = status::local;
  solution.summary.dual = NAN;  // it bounds only the last convex problem
  return solution;
}

}  // namespace ssvm
