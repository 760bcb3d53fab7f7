#include "learners/solver.hpp"

#include <algorithm>

namespace ssvm {

std::vector<const Solver*> solvers_for(Surrogate::Form form) {
  std::vector<const Solver*> chosen(solvers.begin(), solvers.end());
  std::erase_if(chosen, [&](const Solver* solver) { return solver->form != form; });
  return chosen;
}

const Solver& solver_for(Surrogate::Form form, std::string_view name) {
  const Solver* const named = find_solver(name);
  return named != nullptr && named->form == form ? *named : *solvers_for(form).front();
}

const Solver* find_solver(std::string_view name) {
  const auto* const found = std::ranges::find(solvers, name, &Solver::name);
  return found != solvers.end() ? *found : nullptr;
}

const Solver& usual_solver(const SolverChoice& choice) {
  for (const Solver* solver : solvers_for(Surrogate::Form::hinge)) {
    if (choice.options.intercept == Intercept::free && !solver->takes_free_intercept) continue;
    if (solver->why_not(choice) == nullptr && solver->is_preferred(choice)) return *solver;
  }
  return *solvers.front();
}

}  // namespace ssvm
