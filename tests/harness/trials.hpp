#pragma once

#include "harness/harness.hpp"
#include "sweep/plan.hpp"
#include "trial/result.hpp"

namespace ssvm::test {

/// The built-in plugins and the tests' own.
const Registry& plugins();

/// Each of `sets` is as for --set.
Plan plan_of(const std::string& experiment_file, const std::vector<std::string>& sets = {});
Plan plan_for(const std::vector<std::string>& sets);
/// The first trial on a file that has this text.
Trial trial_on(const std::string& text, std::vector<std::string> sets);
/// Runs the one trial that the settings make.
TrialResult train_with(const std::vector<std::string>& sets);

/// Keeps the state of one offer or of an interruption, and gives it to whoever asks later.
class KeptState final : public Checkpoints {
 public:
  explicit KeptState(std::size_t offer) : kept_offer_(offer) {}

  bool restore(const State& state) override;
  void offer(const State& state) override;
  void save(const State& state) override;
  bool empty() const { return bytes_.empty(); }

  std::size_t offers = 0;

 private:
  std::size_t kept_offer_;
  std::string bytes_;
};

/// These throw if there is none.
const StoredModel& model_of(const TrialResult& result);
const Expansion& expansion_of(const StoredModel& model);

/// "data.train=..." for one of the reference cases' files.
std::string case_data(const std::string& file);
/// The path of a small input that once got a wrong answer.
std::string answers_file(const std::string& file);

}  // namespace ssvm::test
