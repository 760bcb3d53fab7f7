#include "harness/trials.hpp"

namespace ssvm::test {
namespace {

Plan planned(Experiment experiment, const std::vector<std::string>& sets) {
  for (const std::string& set : sets) experiment.set(set);
  return make_plan(experiment, plugins());
}

}  // namespace

const Registry& plugins() {
  static const Registry registry({build_path("fixtures/working")});
  return registry;
}

Plan plan_of(const std::string& experiment_file, const std::vector<std::string>& sets) {
  return planned(Experiment::read(experiment_file), sets);
}

Plan plan_for(const std::vector<std::string>& sets) { return planned({}, sets); }

Trial trial_on(const std::string& text, std::vector<std::string> sets) {
  const Scratch scratch;
  sets.push_back("data.train=" + scratch.write("data", text));
  return plan_for(sets).trials[0];
}

TrialResult train_with(const std::vector<std::string>& sets) {
  const Plan plan = plan_for(sets);
  EXPECT_EQ(plan.trials.size(), 1);
  return run_trial(plan.trials.front());
}

bool KeptState::restore(const State& state) {
  if (empty()) return false;
  Archive archive = Archive::reading(bytes_);
  state(archive);
  return true;
}

void KeptState::offer(const State& state) {
  if (offers++ == kept_offer_) save(state);
}

void KeptState::save(const State& state) {
  bytes_.clear();
  Archive archive = Archive::appending_to(bytes_);
  state(archive);
}

const StoredModel& model_of(const TrialResult& result) {
  if (!result.model) fail("the trial has no model: {}", result.record.summary.reason);
  return *result.model;
}

const Expansion& expansion_of(const StoredModel& model) {
  if (!model.weights.expansion) fail("the model is linear");
  return *model.weights.expansion;
}

std::string case_data(const std::string& file) { return "data.train=" + source_path("tests/cases/" + file); }

std::string answers_file(const std::string& file) { return source_path("tests/answers/" + file); }

}  // namespace ssvm::test
