#pragma once

#include "sweep/folds.hpp"
#include "sweep/kernel_memory.hpp"
#include "sweep/plan.hpp"

namespace ssvm {

/// The fits of one trial: fit 0 on the whole training set, then one for each fold of each repeat.
/// Different fits may run at once.
class TrialRun {
 public:
  /// Long fits keep checkpoints beside the `file` that the result is meant for, if there is one.
  TrialRun(const Trial& trial, std::filesystem::path file, KernelMemory& memory);

  std::size_t fit_count() const { return fits_.size(); }
  /// Does not throw: a failure becomes the trial's status.
  void run_fit(std::size_t fit, Control control);
  /// After all the fits.
  TrialResult finish() &&;

 private:
  void fit_whole(const Control& control);
  void measure(const Fit& fit, const Cancellation& cancellation);
  void record_metrics(const std::string& split, const Predictions& predictions);
  void fit_fold(std::size_t fold, const Control& control);
  void pool_folds(std::size_t repeat);
  void calibrate();
  void note_short_folds();

  const Trial& trial_;
  std::filesystem::path file_;
  std::shared_ptr<KernelCache> kernel_cache_;
  std::vector<Fold> folds_;
  std::vector<Summary> fits_;
  std::vector<Predictions> fold_predictions_;
  std::vector<ChoiceSample> fold_choices_;
  std::map<std::string, ChoiceSample> choices_;  // by split
  std::vector<std::string> remarks_;
  TrialResult result_;
};

/// A trial's record before any training: its settings and provenance.
TrialRecord blank_record(const Trial& trial);

/// Runs all the fits of one trial.
TrialResult run_trial(const Trial& trial, const Control& control = {}, const std::filesystem::path& file = {});

/// Once its result is stored, unless the next run will try the trial again.
void discard_checkpoints(const Trial& trial, const Summary& result, const std::filesystem::path& file);

}  // namespace ssvm
