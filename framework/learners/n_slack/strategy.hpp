#pragma once

#include "learners/n_slack/cuts.hpp"
#include "learners/qp/proximal.hpp"

namespace ssvm {

/// What n-slack's strategies share.
struct NSlackState {
  NSlackState(const Job& its_job, Space& its_space, Referee& its_referee, Vector& best_model)
      : job(its_job), space(its_space), referee(its_referee), cuts(job, space, referee), best(best_model) {
    for (const std::size_t e : job.examples) items += static_cast<double>(job.problem.examples[e].shape.states);
  }

  void set_gap(double relative_gap) {
    gap = relative_gap;
    cuts.suit_searches_to(gap);
  }

  // In multiplications.
  double work_of_visit() const {
    return cost_of_visit(job.problem.examples.inputs().input.rows, job.problem.examples.size());
  }
  /// Of the passes, so far.
  double work_of_round() const {
    constexpr double visits_in_round = 3;
    const auto count = static_cast<double>(job.examples.size());
    const double of_call = work_of_visit() + items / count;
    return count * visits_in_round * work_of_visit() + referee.oracle_calls() / referee.passes() * of_call;
  }

  const Job& job;
  Space& space;
  Referee& referee;
  Cuts cuts;
  Vector& best;      // the w of the lowest objective so far
  double gap = 1;    // relative, as the latest round has estimated it
  double items = 0;  // of all examples, of which a search may meet many more than of the rows' entries
};

/// One way to make a round of n-slack. A round calls these steps once each, in this order.
class Strategy {
 public:
  virtual ~Strategy() = default;

  /// Improves α on the constraints that are known, and picks the point w at which to look for more.
  virtual void ascend_dual() = 0;
  /// Asks the oracle about every example at that point. That adds constraints, and gives the point's objective.
  virtual void offer_primal() = 0;
  /// Gives the referee the dual objective of α, and estimates the gap.
  virtual void offer_dual() = 0;
  /// Sets the centre and the weight of the proximal term for the next round.
  virtual void update_proximal_term() = 0;
  /// Computes afresh what has been kept up step by step, when a verdict may depend on it.
  virtual void verify_if_due() {}
};

}  // namespace ssvm
