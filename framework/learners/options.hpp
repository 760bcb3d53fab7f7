#pragma once

#include <optional>

#include "learners/class_weights.hpp"
#include "learners/learner.hpp"
#include "learners/objective/regulariser.hpp"
#include "learners/objective/surrogate.hpp"
#include "scoring/space.hpp"

namespace ssvm {

enum class Risk : std::uint8_t { sum, mean };
enum class Penalty : std::uint8_t { linear, squared };
/// The automatic one relaxes the problem once the oracle has proven unable to close its gap.
enum class Relaxation : std::uint8_t { automatic, none, lp };

/// What to learn, and how well. What is left empty or automatic is chosen to suit the task, before any learner runs.
/// Messages name a member in backticks, which each way in replaces with its own name for it.
struct LearnerOptions {
  double cost() const { return c.value_or(1); }
  double l1_factor() const { return l1.value_or(0); }
  double penalty_of(double slack) const { return penalty == Penalty::squared ? slack * slack : slack; }

  SpaceOptions space() const {
    // The solvers of the hinge keep a free intercept outside w.
    const bool is_in_w =
        intercept == Intercept::regularized || (intercept == Intercept::free && minimises(Surrogate::Form::smooth));
    return {kernel_function, is_in_w, static_cast<std::size_t>(cache_mb * 1e6), l1_factor()};
  }
  /// Whether it learns a machine for each pair of classes, or for each class.
  bool splits_classes() const { return learner->machines != Learner::Machines::joint; }
  /// Whether it minimises the SVM's objective, as one problem or as several.
  bool is_svm() const { return minimises(Surrogate::Form::hinge); }
  bool is_joint_svm() const { return is_svm() && !splits_classes(); }
  /// Whether it has a C, and proves a gap.
  bool has_objective() const { return learner->surrogate != nullptr; }
  bool minimises(Surrogate::Form form) const { return has_objective() && learner->surrogate->form == form; }
  /// Whether it learns weights step by step, and does not just store points.
  bool takes_steps() const { return learner->similarity == Learner::Similarity::none; }
  bool is_linear() const { return kernel_function.kind == Kernel::Kind::linear; }

  const Learner* learner = &learners::svm;
  std::uint64_t seed = 0;
  std::size_t count = 5;    // of neighbours, or of each class's prototypes
  std::size_t epochs = 10;  // of the perceptron

  Kernel kernel_function;
  double cache_mb = 1000;

  std::optional<double> c;
  std::optional<double> l1;
  ClassWeights class_weight;
  Risk risk = Risk::sum;
  Penalty penalty = Penalty::linear;
  std::optional<Intercept> intercept;
  std::optional<Relaxation> relaxation;  // stays empty where there is no call for one

  std::string solver = "auto";
  double tolerance = 1e-3;
  std::size_t max_passes = 20000;  // those before a resumption included
  double max_seconds = 0;          // 0: no limit
};

}  // namespace ssvm
