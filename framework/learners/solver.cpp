#include "learners/solver.hpp"

#include <algorithm>

namespace ssvm {

const Solver* find_solver(std::string_view name) {
  const auto* const found = std::ranges::find(solvers, name, &Solver::name);
  return found != solvers.end() ? *found : nullptr;
}

const Solver& usual_solver(const SolverChoice& choice) {
  for (const Solver* solver : solvers) {
    if (choice.options.intercept == Intercept::free && !solver->takes_free_intercept) continue;
    if (solver->why_not(choice) == nullptr && solver->is_preferred(choice)) return *solver;
  }
  return *solvers.front();
}

}  // namespace ssvm
