#pragma once

#include <map>

#include "host/examples.hpp"
#include "model/options.hpp"

namespace ssvm {

/// Data sets by name: "train", and any that are held out.
using Splits = std::map<std::string, std::shared_ptr<const Dataset>>;

/// Data sets bound to a fitted features plugin and a scaling.
class Task {
 public:
  /// `fallback`, unless null, is taken where the plugin cannot be fitted on the training set.
  Task(const Splits& data, const Plugin& plugin, const FitOptions& options, const FittedState* fallback);

  const Instance& features() const { return features_; }
  const Encoding& encoding() const { return encoding_; }
  const Examples& train() const { return *splits_.at("train"); }
  const Examples& unscaled() const { return *unscaled_; }
  const std::map<std::string, std::shared_ptr<const Examples>>& splits() const { return splits_; }

  /// Whether a row depends on the other examples, as it does once it is scaled or filled in.
  bool are_rows_fitted() const { return is_scaled_ || features_.features().rows != nullptr; }
  /// Each training example's class where it has one, to spread evenly over folds.
  std::vector<std::int32_t> strata() const;
  /// Of the rows as they are scaled.
  double default_gamma(GammaRule rule) const;
  /// The targets' standard deviation, if they are numbers in a table's file, and so may have any unit.
  std::optional<double> unit_of_targets() const;

 private:
  Task(const Splits& data, const Plugin& plugin, const FitOptions& options, const FittedState* fallback,
       std::shared_ptr<const Dataset> train);
  Scaling fit_scaling(Scale scale) const;

  bool is_scaled_ = false;
  Instance features_;
  Encoding encoding_;
  std::shared_ptr<const Examples> unscaled_;
  std::map<std::string, std::shared_ptr<const Examples>> splits_;
};

/// The data set as this features plugin groups it.
std::shared_ptr<const Dataset> grouped_for(const Plugin& features, std::shared_ptr<const Dataset> data);

/// What the user should know about how a data set was read and what in it training never saw.
Notes notes_on(const Instance& features, const Examples& examples);

}  // namespace ssvm
