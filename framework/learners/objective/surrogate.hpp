// A surrogate is what an example costs a model, in place of the loss of its prediction.
#pragma once

#include <memory>

#include "scoring/score_errors.hpp"

namespace ssvm {

class ScoredExample;
struct Hinge;
struct Job;
struct Violator;

/// What is proven of a cost, or of a sum of costs.
struct Cost {
  double found = 0;      // by the outputs that the oracle returned
  double bound = 0;      // at least the true cost; infinite if the oracle gives no bound
  double allowance = 0;  // the part of both that stands for rounding
  double oracle_calls = 0;
};

/// What a solver knows of the job's i-th example. Whatever it says, a bound stays true.
struct Hints {
  /// The most violated constraint that it has met, under these scores. It spares the oracle work.
  std::function<Violator(std::size_t i, const ssvm_scores&)> known_violator;
  /// In the relaxed problem, the messages by which Factors bound the slack in the oracle's place.
  std::function<std::span<const double>(std::size_t i)> messages = {};
};

/// One example under the weights that will be saved.
struct SavedScores {
  std::size_t i, example;  // its place in the job, and in the problem
  const ssvm_scores& scores;
  const ScoreErrors& errors;
  const Hints& hints;
  double negligible;  // a cost, times its C, that is not worth a further search
};

/// Evaluates a surrogate. Each thread needs its own.
class ExampleCost {
 public:
  virtual ~ExampleCost() = default;
  /// Before the example's C.
  virtual Cost bound(const SavedScores& saved) = 0;
};

struct Surrogate {
  /// What a solver may ask of it.
  enum class Form : std::uint8_t {
    hinge,          // constraints, from a Separator
    relaxed_hinge,  // the violations of each part and edge, from Factors
    smooth          // gradients: its costs are SmoothCosts, which need the oracle's marginals
  };

  const char* title;  // for messages
  Form form;
  std::unique_ptr<ExampleCost> (*make)(const Job&);
  bool is_likelihood = false;  // the model's marginals are then its probabilities
  bool adds_loss = false;      // to the potentials of a smooth one
  /// Of the hinge form: the selected example's cost, times C, where it has only one score.
  Hinge (*hinge_of)(ScoredExample& example, double c) = nullptr;
};

template <class Costs>
std::unique_ptr<ExampleCost> make_costs(const Job& job) {
  return std::make_unique<Costs>(job);
}

extern const Surrogate relaxed_hinge;

}  // namespace ssvm
