#include "learners/solver.hpp"

#include <algorithm>

namespace ssvm {

bool has_own_hinges(const SolverChoice& choice) {
  if (!choice.options.is_linear() || choice.examples.is_latent()) return false;
  if (choice.features.has(SSVM_FREE_INTERCEPT)) return true;
  if (choice.options.penalty == Penalty::squared) return false;  // it is the sum of their slacks that is squared
  const bool is_sum_over_parts = choice.loss.loss_table.per_part != nullptr && choice.loss.loss_table.is_signed == 0;
  return choice.features.has(SSVM_OWN_COLUMNS) && is_sum_over_parts && choice.rescaling == SSVM_MARGIN;
}

bool has_own_classes(const SolverChoice& choice) {
  const Instance& features = choice.features;
  if (!choice.options.is_linear() || choice.examples.is_latent()) return false;
  if (features.fills_potentials() || features.features().allows != nullptr) return false;
  if (choice.loss.loss_table.is_signed != 0 || !features.outputs().is_factor_graph()) return false;
  return std::ranges::all_of(choice.examples.data().all(), [&](std::size_t e) {
    const Case task(choice.examples[e]);
    return task.parts == 1 && task.example.rows.count == 1 && task.states == features.layout().input.columns;
  });
}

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
  const std::vector<const Solver*> all = solvers_for(choice.options.learner->surrogate->form);
  for (const Solver* solver : all) {
    if (choice.options.intercept == Intercept::free && !solver->takes_free_intercept) continue;
    if (choice.options.l1_factor() > 0 && !solver->takes_l1) continue;
    if (solver->why_not(choice) == nullptr && solver->is_preferred(choice)) return *solver;
  }
  return *all.front();
}

}  // namespace ssvm
