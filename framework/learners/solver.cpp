#include "learners/solver.hpp"

#include <algorithm>

namespace ssvm {

extern const Solver n_slack_solver, one_slack_solver, coordinate_solver, smo_solver, multiclass_solver;

std::span<const Solver* const> solvers() {
  static constexpr std::array all{&n_slack_solver, &one_slack_solver, &coordinate_solver, &smo_solver,
                                  &multiclass_solver};
  return all;
}

const Solver* find_solver(std::string_view name) {
  const auto found = std::ranges::find(solvers(), name, &Solver::name);
  return found != solvers().end() ? *found : nullptr;
}

const Solver& usual_solver(const SolverChoice& choice) {
  for (const Solver* solver : solvers()) {
    if (choice.options.intercept == Intercept::free && !solver->takes_free_intercept) continue;
    if (solver->why_not(choice) == nullptr && solver->is_preferred(choice)) return *solver;
  }
  return *solvers().front();
}

}  // namespace ssvm
