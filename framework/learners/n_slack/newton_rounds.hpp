// Passes over the working sets converge slowly under a large C, where the features are badly scaled, or where slack
// rescaling multiplies a long example by its loss. If w is short enough, Newton's method (newton/lagrangian.hpp) takes
// their place.
//
// The known constraints describe the objective only near the points at which the oracle was asked. So a round minimises
// it with a proximal term κ/2 ‖w − z‖² at the best point z, as a proximal bundle method does (Kiwiel, 1990). Where that
// promises too little to matter, κ is cut until either it promises more, or the dual proves z.
#pragma once

#include "learners/n_slack/strategy.hpp"

namespace ssvm {

class NewtonRounds final : public Strategy {
 public:
  explicit NewtonRounds(NSlackState& state) : state_(state) {}
  void serialize(Archive& archive) { archive(centre_, at_centre_, kappa_, sigma_); }

  /// Whether they can take over from the passes, and that pays.
  bool are_due() const;
  void begin(double kappa);
  bool are_running() const { return !centre_.empty(); }

  /// After a change of the truths.
  void measure_centre();

  void ascend_dual() override;
  void offer_primal() override;
  void offer_dual() override;
  void update_proximal_term() override;

 private:
  double solve_near_centre(const WrittenConstraints& known, Vector& shares);

  NSlackState& state_;
  Vector centre_;
  double at_centre_ = 0;  // the objective, as far as the oracle has found it
  double kappa_ = 0, sigma_ = 0;
  // Of the present round.
  Vector point_;
  double expected_ = 0, found_ = 0;  // the objective there, by the known constraints and by the oracle
  double dual_ = 0;
};

}  // namespace ssvm
