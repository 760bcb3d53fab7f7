#pragma once

#include "model/assessment.hpp"
#include "model/folds.hpp"
#include "model/training.hpp"

namespace ssvm {

/// The folds of a training. Each is a fit of its own, from the features plugin and the scaling on, so that nothing
/// which is read from a held-out label reaches it.
class CrossValidation {
 public:
  explicit CrossValidation(const Training& training);

  /// Those of all the repeats, in turn.
  const std::vector<Fold>& folds() const { return folds_; }
  /// Trains a fold, and predicts what it holds out. Different folds may run at once.
  Summary run(std::size_t fold, const Control& control);

  /// Adds the predictions and metrics, once every fold has run.
  void assess(Assessment& assessment) const;
  /// The held-out choices of all the folds.
  ChoiceSample choices() const;

 private:
  Predictions pooled(std::size_t repeat) const;

  const Training& training_;
  std::vector<Fold> folds_;
  std::vector<Predictions> predictions_;  // by fold
  std::vector<ChoiceSample> choices_;
};

}  // namespace ssvm
