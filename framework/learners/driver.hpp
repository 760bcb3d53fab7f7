// The one loop around a solver's steps. It gives every learner its stopping, checkpoints, warm start, trace and proof.
#pragma once

#include "learners/referee.hpp"
#include "learners/solver.hpp"

namespace ssvm {

/// Lets a fit be a series of convex problems, each of which the solver begins where it has left the last.
struct Rounds {
  /// Called before the solver begins, unless the fit resumes.
  std::function<void()> prepare_first = [] {};
  /// Called once a problem has ended.
  std::function<bool()> begins_another = [] { return false; };
};

class Driver {
 public:
  Driver(const Job& job, Solver::Make make_solver);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  /// On a process that does not lead, the solution is empty.
  Solution run(const Rounds& rounds = {});

  // For the rounds.
  Space& space() { return space_; }
  Referee& referee() { return referee_; }
  ConvexSolver& solver() { return *solver_; }
  Summary& summary() { return state_.summary; }

 private:
  void serialize(Archive& archive);
  bool resume();
  void begin(const Rounds& rounds);
  void solve();
  void measure_for_trace();
  void between_steps();
  bool needs_proof() const;
  bool prove();
  void take_model(std::optional<Certificate>& certificate);
  bool needs_more_margin(const Certificate& certificate) const;
  void try_more_margin(Certificate& certificate, const Hints& hints);
  bool are_truths_moving() const;

  const Job& job_;
  RefereeState state_;
  Referee referee_;
  Space space_;
  std::unique_ptr<ConvexSolver> solver_;
  Checkpoints::State checkpoint_state_ = [this](Archive& archive) { serialize(archive); };
  Solution solution_;
};

}  // namespace ssvm
