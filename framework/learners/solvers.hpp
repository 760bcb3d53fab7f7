// Each solver minimises ½‖w‖² + Σ Cᵢ ξᵢ subject to constraints ξᵢ ≥ b − w·a and ξᵢ ≥ 0, and sees nothing else.
#pragma once

#include "learners/learner.hpp"

namespace ssvm {

struct Job {
  /// Cᵢ. Here options.c is that of an example of weight 1, whatever the risk.
  double cost(std::size_t example) const { return options.c * weights[example]; }

  Space space() const {
    return {problem.features.layout(), problem.examples.inputs(), examples, options.space(), problem.cancellation};
  }

  /// A copy of the state to start from, or else a fresh one.
  template <class State, class... Args>
  State first_state(const Args&... for_fresh) const {
    return control.start != nullptr ? std::any_cast<State>(control.start->saved) : State(for_fresh...);
  }

  /// The solver's state is let go before the weights are copied out, since both may be large.
  template <class State>
  Solution solution_of(const Space& space, State state) const {
    Solution solution{{}, state.ledger.summary};
    if (control.returns_state) solution.state.saved = state;
    const Vector best = std::move(state.best);
    {
      const State spent = std::move(state);
    }
    solution.weights = space.weights(best);
    return solution;
  }

  const Problem& problem;
  const Subset& examples;
  const LearnerOptions& options;
  const Control& control;
  const std::vector<double>& weights;  // of all the problem's examples, with their classes'
};

/// So many searches make one piece of parallel work: enough pieces to balance, and each worth handing over.
inline std::size_t search_grain(std::size_t searches) { return std::clamp<std::size_t>(searches / 16, 1, 256); }

Solution solve_n_slack(const Job& job);
Solution solve_one_slack(const Job& job);
/// Adds an unpenalised intercept to the one score of each example.
Solution solve_smo(const Job& job);

// The learners that have no objective.
Solution learn_perceptron(const Job& job);
Solution learn_by_similarity(const Job& job);

}  // namespace ssvm
