// Each minimises ½‖w‖² + C Σ ξᵢ subject to constraints ξᵢ ≥ b − w·a and ξᵢ ≥ 0, and sees nothing else.
// Here options.c is the weight of one example's slack, whatever the risk.
#pragma once

#include "learners/learner.hpp"

namespace ssvm {

Solution solve_n_slack(const Problem& problem, const Subset& examples, const LearnerOptions& options);
Solution solve_one_slack(const Problem& problem, const Subset& examples, const LearnerOptions& options);
/// Adds an unpenalised intercept to the one score of each example.
Solution solve_smo(const Problem& problem, const Subset& examples, const LearnerOptions& options);

// The learners that have no objective.
Solution learn_perceptron(const Problem& problem, const Subset& examples, const LearnerOptions& options);
Solution learn_by_similarity(const Problem& problem, const Subset& examples, const LearnerOptions& options);

}  // namespace ssvm
