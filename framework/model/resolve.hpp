#pragma once

#include "host/problem.hpp"
#include "learners/solver.hpp"
#include "model/options.hpp"
#include "model/plugin_options.hpp"
#include "model/task.hpp"

namespace ssvm {

/// Chooses the kernel, intercept and solver where they are left open, and rejects options that do not fit the task.
void resolve(FitOptions& options, const Task& task, const Registry& registry, const Configure& configure);
/// Likewise for the solver, once the loss is known.
void resolve_solver(LearnerOptions& options, const SolverChoice& choice);

/// On features that are one machine for two classes, one-vs-one and one-vs-rest are the SVM itself.
inline bool has_several_machines(const LearnerOptions& options, const Instance& features) {
  return options.splits_classes() && !features.has(SSVM_FREE_INTERCEPT);
}

/// Refuses weights on lines where the loss is not a sum over those.
void require_weighable_loss(const FitOptions& options, const Task& task, const Plugin& loss);

/// An oracle that narrows the structure must allow each truth, and must be asked.
void require_narrowing_to_hold(const FitOptions& options, const Problem& problem);

/// Once the oracle is known. Whoever names an oracle wants it asked, and gets no relaxation unless they ask for that
/// too.
void resolve_relaxation(FitOptions& options, const Task& task, const Plugin& loss, const Plugin& oracle,
                        bool is_oracle_named);

}  // namespace ssvm
