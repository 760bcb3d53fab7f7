// What a learner is given, and what the driver asks of a solver.
#pragma once

#include "learners/stop_rule.hpp"
#include "learners/train.hpp"
#include "search/separator.hpp"
#include "support/error.hpp"

namespace ssvm {

class Completions;
class Referee;

/// regulariser(w) + Σ Cᵢ · surrogateᵢ(w).
struct Objective {
  const Surrogate* surrogate;  // null for a learner that has no objective
  Regulariser regulariser;
};

struct Job {
  /// Cᵢ. Here the options' C is that of an example of weight 1, whatever the risk.
  double cost(std::size_t example) const { return options.cost() * weights[example]; }

  /// The weights of the example's parts, or a single 1 where parts have none.
  std::vector<double> part_weights_of(std::size_t example) const {
    if (!problem.weighs_parts()) return {1};
    std::vector<double> own(problem.examples[example].shape.parts);
    for (std::size_t part = 0; part < own.size(); ++part) own[part] = problem.weight_of(example, part);
    return own;
  }
  /// Whether some truth is only partly seen, which makes the objective non-convex.
  bool is_latent() const {
    return std::ranges::any_of(examples, [&](std::size_t e) { return problem.examples.is_latent(e); });
  }

  Space space() const {
    SpaceOptions wanted = options.space();
    wanted.shared = control.kernel_values;
    return {problem.features.layout(), problem.examples.inputs(), examples, wanted, problem.cancellation};
  }

  const Problem& problem;
  const Subset& examples;
  Objective objective;
  const LearnerOptions& options;
  const Control& control;
  StopRule& stop_rule;
  const std::vector<double>& weights;  // of all the problem's examples, with their classes'
  Completions* completions;            // of the truths that are only partly seen, for a learner that needs whole ones
};

/// So many searches make one piece of parallel work: enough pieces to balance, and each worth handing over.
inline std::size_t search_grain(std::size_t searches) { return std::clamp<std::size_t>(searches / 16, 1, 256); }

/// An example has got another truth. The constraint holds Ψ(old) − Ψ(new).
struct TruthMove {
  std::size_t example;
  Constraint difference;
};

/// One solver's state and steps. It offers the referee lower bounds, and estimates of its models' objectives.
class ConvexSolver {
 public:
  virtual ~ConvexSolver() = default;

  /// Measures w = 0, and then the weights to start from, unless they are null.
  virtual void begin(const Weights* start) = 0;
  virtual void step() = 0;
  /// Goes on from where it is, on the problem with those truths.
  virtual void update_truths(std::span<const TruthMove> /*moves*/) {
    fail("this solver takes no hidden states and no unknown labels");
  }
  /// All that its next steps depend on.
  virtual void serialize(Archive& archive) = 0;

  // These may follow a step that was cut off, and further steps may follow them.

  /// The best model so far.
  virtual Weights model() = 0;
  /// The most violated constraint that it keeps of the job's i-th example, under that model's scores.
  virtual Violator known_violator(std::size_t /*i*/, const ssvm_scores& /*scores*/) { return {}; }
  /// Those that bound the i-th example's slack in the relaxed problem.
  virtual std::span<const double> messages(std::size_t /*i*/) const { return {}; }
  /// Computes the dual from the dual variables alone, for a solver that has offered a running one.
  virtual void recompute_dual() {}

  Vector best;  // that model, for the solvers that can follow moving truths
};

}  // namespace ssvm
