// The methods that minimise an objective. None changes the optimum.
#pragma once

#include <array>
#include <memory>

#include "host/examples.hpp"
#include "learners/options.hpp"

namespace ssvm {

class ConvexSolver;
class Referee;
struct Job;

/// What is known of a fit when its solver is chosen.
struct SolverChoice {
  const LearnerOptions& options;
  const Instance& features;
  const Plugin& loss;
  const Examples& examples;
  ssvm_rescaling rescaling;
  bool is_oracle_named;  // whoever names an oracle wants it asked
};

/// Whether each score of a linear model has a hinge of its own.
bool has_own_hinges(const SolverChoice& choice);
/// Whether each example is one row, and a linear model's columns are the scores of its classes.
bool has_own_classes(const SolverChoice& choice);

struct Solver {
  /// On a process that does not lead, it does the work that the leader asks for, and returns null.
  using Make = std::unique_ptr<ConvexSolver> (*)(const Job&, Space&, Referee&);

  const char* name;
  Make make;
  Surrogate::Form form = Surrogate::Form::hinge;  // of the surrogates that it minimises
  /// Says what it is limited to, if the fit lies outside that, and is otherwise null.
  const char* (*why_not)(const SolverChoice&) = [](const SolverChoice&) -> const char* { return nullptr; };
  /// For a fit that it can solve: whether it is expected to beat the default and the solvers after it in the list.
  bool (*is_preferred)(const SolverChoice&) = [](const SolverChoice&) { return false; };
  bool asks_oracle = false;
  bool takes_free_intercept = false;
  bool takes_squared_penalty = false;
  bool takes_l1 = false;
  bool shares_examples = false;  // among several processes
  bool is_baseline = false;      // a textbook method, whose gap falls only as 1 / passes, and only on scaled features
};

extern const Solver n_slack_solver, one_slack_solver, newton_solver, coordinate_solver, smo_solver, multiclass_solver,
    frank_wolfe_solver, relaxed_solver, lbfgs_solver, dual_ascent_solver;
/// A new solver is defined in a file of its own, and joins this list. The first of each form is its default.
inline constexpr std::array solvers{&n_slack_solver, &one_slack_solver,  &newton_solver,      &coordinate_solver,
                                    &smo_solver,     &multiclass_solver, &frank_wolfe_solver, &relaxed_solver,
                                    &lbfgs_solver,   &dual_ascent_solver};
std::vector<const Solver*> solvers_for(Surrogate::Form form);
/// The one of that name, if it is for this form, and otherwise the form's default.
const Solver& solver_for(Surrogate::Form form, std::string_view name);
/// Null if there is none.
const Solver* find_solver(std::string_view name);
/// What `auto` stands for.
const Solver& usual_solver(const SolverChoice& choice);

}  // namespace ssvm
