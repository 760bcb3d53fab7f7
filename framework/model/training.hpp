#pragma once

#include <atomic>
#include <set>

#include "learners/train.hpp"
#include "model/model.hpp"
#include "model/plugin_options.hpp"
#include "model/task.hpp"

namespace ssvm {

struct Fit {
  Model model;
  Summary summary;
  Matrix input_scores = {};  // as in Solution
};

/// Data, plugins that fit it and each other, and options with nothing left to choose.
struct Training {
  Problem problem(const Examples& examples, const Cancellation& cancellation = {}) const {
    return {task->features(), *loss, *oracle, examples, method, cancellation};
  }

  /// Each plugin that it uses, with its options.
  std::vector<std::pair<const Plugin*, PluginRecord>> plugins() const;

  /// Computes a costly kernel's values among the training rows, if anyone keeps them.
  void tabulate_kernel(const Cancellation& cancellation) const;
  /// Throws if the proof needs a positive semi-definite kernel, and this one is found not to be.
  void require_definite_kernel() const;
  Model model_of(Weights weights) const;
  /// The metric that `trace` asks for.
  std::string traced_metric() const;
  /// Learns one model from all the training examples, and neither measures nor calibrates it.
  Fit fit(const Control& control = {}) const;
  /// The same training on some of its examples, as if it had never seen the others.
  Training on_only(const Subset& examples) const;
  /// Some of its examples, as data of their own.
  Dataset data_of(const Subset& examples) const;

  const Registry* registry = nullptr;
  FitOptions options;
  /// For a part of the data. The plugins, the solver and γ are settled, and all that labels decide is still open.
  FitOptions options_of_parts;
  std::shared_ptr<const Task> task;
  std::shared_ptr<const Instance> loss, oracle;
  Method method;
  std::string caveat;                                        // if the search is not exact
  std::shared_ptr<const Weights> start = {};                 // for the fit on all the examples, as Control has it
  std::shared_ptr<std::atomic<bool>> is_kernel_tested = {};  // by any training that has these rows and this kernel
};

/// Prepares trainings on one set of data, doing once what several share.
class Preparer {
 public:
  /// `whole`, unless null, has been prepared on data of which this is a part.
  Preparer(const Registry& registry, Splits data, const Training* whole = nullptr)
      : registry_(registry), data_(std::move(data)), whole_(whole) {}

  /// Throws OptionError for the options' faults, and InputError for the data's.
  Training prepare(const FitOptions& options, const Configure& configure);
  /// Likewise, where `options` has the plugins' own.
  Training prepare(const FitOptions& options);

 private:
  template <class T>
  using Shared = std::map<std::string, T>;  // by all that decides it

  const Plugin& find(const std::string& kind, const std::string& name) const;
  const Plugin& usual_features(const Configure& configure) const;
  void add_task(Training& training, const Configure& configure, std::string& identity);
  void add_loss(Training& training, const Configure& configure, std::string& identity);
  void add_oracle(Training& training, const Configure& configure, std::string& identity);

  const Registry& registry_;
  Splits data_;
  const Training* whole_;
  Shared<std::shared_ptr<const Task>> tasks_;
  Shared<std::shared_ptr<const Instance>> instances_;
  Shared<const Plugin*> oracle_choices_;
  Shared<Method> methods_;
  std::set<std::string> checked_kernels_;
  Shared<std::vector<std::shared_ptr<const KernelTerm>>> kernel_terms_;
  Shared<std::shared_ptr<std::atomic<bool>>> tested_kernels_;
};

bool is_automatic(const PluginRecord& plugin);

}  // namespace ssvm
