#pragma once

#include <set>

#include "learners/learner.hpp"
#include "model/model.hpp"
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

  std::array<const Instance*, 3> instances() const { return {&task->features(), loss.get(), oracle.get()}; }

  Fit fit(const Control& control = {}) const { return fit(task->train(), task->train().data().all(), control); }
  /// On some of the training examples, as Task::scaled_for gives them. The model's scaling stays the task's.
  Fit fit(const Examples& examples, const Subset& chosen, const Control& control) const;

  const Registry* registry = nullptr;
  FitOptions options;
  std::shared_ptr<const Task> task;
  std::shared_ptr<const Instance> loss, oracle;
  Method method;
  std::string caveat;  // if the search is not exact
};

/// Prepares trainings on one set of data, doing once what several share.
class Preparer {
 public:
  /// Gives the options that the user set for a plugin, once the plugin has been chosen.
  using Configure = std::function<PluginRecord(const Plugin&)>;

  Preparer(const Registry& registry, Splits data) : registry_(registry), data_(std::move(data)) {}

  /// Throws OptionError for the options' faults, and InputError for the data's.
  Training prepare(const FitOptions& options, const Configure& configure);

 private:
  template <class T>
  using Shared = std::map<std::string, T>;  // by all that decides it

  const Plugin& find(const std::string& kind, const std::string& name) const;
  void add_task(Training& training, const Configure& configure, std::string& identity);
  void add_loss(Training& training, const Configure& configure, std::string& identity);
  void add_oracle(Training& training, const Configure& configure, std::string& identity);

  const Registry& registry_;
  Splits data_;
  Shared<std::shared_ptr<const Task>> tasks_;
  Shared<std::shared_ptr<const Instance>> instances_;
  Shared<const Plugin*> oracle_choices_;
  Shared<Method> methods_;
  std::set<std::string> checked_kernels_;
};

bool is_automatic(const PluginRecord& plugin);

/// Trains a model on all the examples. Predictor then uses it.
Fit fit(const Registry& registry, Dataset examples, const FitOptions& options = {}, const Control& control = {});

}  // namespace ssvm
