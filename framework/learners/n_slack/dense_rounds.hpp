// Passes over the working sets converge slowly where the features are badly scaled, or where slack rescaling multiplies
// a long example by its loss. If w is short, an interior-point method can take their place. Each round it solves the
// working sets' problem twice: as it is, for the lower bound, and with a proximal term at the best w, for the point at
// which to ask the oracle. That is a proximal bundle method (Kiwiel, 1990).
#pragma once

#include "learners/n_slack/strategy.hpp"

namespace ssvm {

class DenseRounds final : public Strategy {
 public:
  /// `of_passes` gives the first κ, and takes over again if the dense rounds end.
  DenseRounds(NSlackState& state, ProximalPoint& of_passes) : state_(state), of_passes_(of_passes) {}
  void serialize(Archive& archive) { archive(stage_, kappa_); }

  /// Whether they can take over, and would cost little beside what the passes have cost.
  bool are_worth_beginning() const;
  void begin();
  /// They end for good when rounding keeps the interior-point method from its accuracy.
  bool are_running() const { return stage_ == Stage::running; }

  void ascend_dual() override;
  void offer_primal() override;
  void offer_dual() override;
  void update_proximal_term() override;

 private:
  enum class Stage : std::uint8_t { waiting, running, over };

  /// What the steps of one round hand on to each other.
  struct Round {
    double gap = 0;  // at its start, between 0 and 1
    Vector point;
    double expected = 0;  // the objective at the point, if the oracle finds nothing new
    double found = 0;
    double dual = 0;
    bool is_accurate = false;
  };

  NSlackState& state_;
  ProximalPoint& of_passes_;
  Stage stage_ = Stage::waiting;
  double kappa_ = 0;
  Round round_;
};

}  // namespace ssvm
