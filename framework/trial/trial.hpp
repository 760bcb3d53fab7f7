#pragma once

#include "model/training.hpp"
#include "settings/point.hpp"
#include "trial/corpus.hpp"

namespace ssvm {

/// One point of the grid, with every key resolved and its plugins matched.
struct Trial : Training {
  /// The fit on all the examples then starts from this model, which gives the trial another id.
  void start_from(const Model& earlier);

  std::shared_ptr<const Corpus> corpus;

  Settings settings = {};
  std::string id = {};
};

/// A trial's id, from a hash of all that decides it.
std::string short_id(std::uint64_t sum);

/// Resolves points into trials, reading each corpus once.
class Resolver {
 public:
  /// What the user should know is added to `notes`, once.
  Resolver(const Experiment& experiment, const Registry& registry, Notes& notes)
      : experiment_(experiment), registry_(registry), notes_(notes) {}

  Trial resolve(Point& point);

 private:
  /// With the seed, where that counts, and what the features tell a reader.
  using SourceKey = std::tuple<DataOptions, std::uint64_t, std::optional<bool>, bool, bool>;

  struct Source {
    std::shared_ptr<const Corpus> corpus;
    Preparer preparer;
    bool is_task_evident = false;
  };

  Source& source_for(const TrialOptions& options);
  void take_notes(const Trial& trial, bool is_guessed, IfMismatch if_mismatch);

  const Experiment& experiment_;
  const Registry& registry_;
  Notes& notes_;
  std::map<SourceKey, Source> sources_;
  std::set<const Task*> noted_tasks_;
};

/// The metric that judges some trials of one variant on one data set.
std::string selecting_metric(const TrialOptions& options, const std::vector<const Trial*>& trials);

void note_unused_keys(const Experiment& experiment, std::span<const Trial> trials, Notes& notes);

/// The trial of an experiment that has one value for each key. Throws InputError.
Trial only_trial(const Experiment& experiment, const Registry& registry, Notes& notes);

}  // namespace ssvm
