#pragma once

#include "host/scored_example.hpp"

namespace ssvm {

/// Under slack rescaling, a large example rests on very many outputs with a few mistakes each, and under either
/// rescaling a choice among many classes rests on many rivals. An oracle reveals only one of them in a pass. This
/// guesses at many from the potentials, with no search.
class NearMisses {
 public:
  /// Passes on the constraints of outputs that are violated by more than `floor`, beside one that has been `found`.
  void find(ScoredExample& example, ConstOutput found, double floor, const ConstraintSink& take);

 private:
  /// One wrong part, and what it adds to the truth's score.
  struct Mistake {
    double gain;
    std::size_t part;
    std::int32_t state;
  };

  void find_rivals(ScoredExample& example, std::int32_t found, double floor, const ConstraintSink& take);
  void find_mistakes(ScoredExample& example, double floor, const ConstraintSink& take);
  void rank_mistakes(const Potentials& phi);
  /// Says whether output_ is violated by enough.
  bool offer(ScoredExample& example, double floor, const ConstraintSink& take);

  std::vector<double> gains_;
  std::vector<Mistake> mistakes_;
  std::vector<std::int32_t> output_;
  Constraint constraint_;
};

}  // namespace ssvm
