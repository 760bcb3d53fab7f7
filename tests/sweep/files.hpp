#pragma once

#include "harness/trials.hpp"

namespace ssvm::test {

/// From the bytes of a file to a planned trial.
struct Files : testing::Test {
  static std::string path_of(const std::string& name) { return source_path("tests/files/" + name); }

  static Plan plan(const std::string& name, std::vector<std::string> sets = {}) {
    sets.push_back("data.train=" + path_of(name));
    return plan_for(sets);
  }
  static std::string refused(const std::string& name, const std::vector<std::string>& sets = {}) {
    return refusal([&] { plan(name, sets); });
  }
  Plan plan_on(const std::string& text, std::vector<std::string> sets = {}) const {
    sets.push_back("data.train=" + scratch.write("d", text));
    return plan_for(sets);
  }

  static const Dataset& data_of(const Plan& made) { return made.trials[0].corpus->train(); }
  static std::vector<std::string> labels_of(const Plan& made) {
    return made.trials[0].task->features().fitted().labels;
  }
  static std::string features_of(const Plan& made) { return made.trials[0].settings.text("features.name"); }

  static TrialRecord trained(const Plan& made) { return run_trial(made.trials[0]).record; }
  static double primal_of(const Plan& made) { return trained(made).summary.primal; }

  Scratch scratch;
};

}  // namespace ssvm::test
