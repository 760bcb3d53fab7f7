// The one way from examples to a measured and calibrated model. The program, the library and Python all take it.
#pragma once

#include "model/cross_validation.hpp"

namespace ssvm {

struct FitResult {
  std::optional<Model> model;  // none if a fit has failed, or was interrupted before it had one
  Summary summary;  // of the fit on all the examples, but with the status of any fold that failed or was cut short
  Assessment assessment;
};

/// Opens the checkpoints of one of the fits.
using OpenCheckpoints = std::function<std::unique_ptr<Checkpoints>(std::size_t fit)>;

/// Learns a model, cross-validates it if the options ask for folds, measures it on every split, and calibrates it if
/// anything was held out. It does not throw: a failure becomes the status.
FitResult fit(const Training& training, const Control& control = {}, const OpenCheckpoints& open_checkpoints = {});

/// A cache for the kernel values among a training's rows, for all its folds and values of C. Null where each fit is
/// better off with a cache of its own.
std::shared_ptr<KernelCache> shared_kernel_cache(const Training& training);

/// The same work as fit(), in pieces for a caller to schedule: fit 0 on all the examples, then one for each fold.
class Fitting {
 public:
  Fitting(const Training& training, std::shared_ptr<KernelCache> kernel_cache, OpenCheckpoints open_checkpoints);

  std::size_t fit_count() const { return summaries_.size(); }
  /// Different fits may run at once.
  void run(std::size_t fit, Control control);
  /// After all the fits.
  FitResult finish() &&;

 private:
  Summary run_whole(Control control);
  Summary run_fold(std::size_t fold, Control control);
  void measure(const Fit& fit, const Cancellation& cancellation);
  void calibrate(Model& model);
  void note_stopped_folds();

  const Training& training_;
  std::shared_ptr<KernelCache> kernel_cache_;
  KeptValues kept_values_;
  OpenCheckpoints open_checkpoints_;
  CrossValidation cross_validation_;
  std::vector<Summary> summaries_;               // by fit
  std::map<std::string, ChoiceSample> choices_;  // by split
  FitResult result_;
};

}  // namespace ssvm
