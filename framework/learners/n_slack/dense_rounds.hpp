// Passes over the working sets crawl where the features are badly scaled, or where slack rescaling multiplies a long
// example by its loss. If w is short, an interior-point method can take their place. Each round it solves the working
// sets' problem twice: as it is for the lower bound, and held near the best w for the point at which to ask the oracle.
// That is a proximal bundle method (Kiwiel, 1990).
#pragma once

#include "learners/n_slack/cuts.hpp"

namespace ssvm {

class DenseRounds {
 public:
  DenseRounds(const Job& job, Space& space, Referee& referee, Cuts& cuts)
      : job_(job), space_(space), referee_(referee), cuts_(cuts) {}
  void serialize(Archive& archive) { archive(stage_, kappa_); }

  /// Whether they can take over, and cost little beside what the passes have.
  bool are_worth_beginning() const;
  void begin(double kappa);
  /// They end for good when rounding defeats them.
  bool are_running() const { return stage_ == Stage::running; }
  /// Given the relative gap, it returns the new one.
  double run(double gap, Vector& best);

 private:
  enum class Stage : std::uint8_t { waiting, running, over };

  const Job& job_;
  Space& space_;
  Referee& referee_;
  Cuts& cuts_;
  Stage stage_ = Stage::waiting;
  double kappa_ = 0;
};

}  // namespace ssvm
