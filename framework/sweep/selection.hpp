// Choosing among trials: never by the test set, never across data sets, and never by the seed.
#pragma once

#include <functional>

#include "store/folder.hpp"

namespace ssvm {

/// One choice of settings. It is its first run, but with the mean metrics of all.
struct Candidate : TrialRecord {
  std::vector<const TrialRecord*> runs;  // one for each seed, in their order
  /// Whether it has every seed, and each run is whole and has improved on w = 0.
  bool is_eligible = false;
};

using Filter = std::function<bool(const Candidate&)>;

/// The trials that can be ranked against each other: those measured on the same examples, by the same metric, at
/// the same seeds. It points into the results.
struct Contest {
  /// The first of the best among those that pass the filter; null if none can be judged.
  const Candidate* best(const Filter& filter = nullptr) const;
  const Candidate* best_or_only() const { return candidates.size() == 1 ? candidates.data() : best(); }
  /// The axes that make candidates different in kind, not just in tuning: the variant, learner, kernel, rescaling...
  std::vector<std::string> kind_keys() const;
  /// The best candidate of each kind.
  std::vector<const Candidate*> champions() const;
  /// The first candidate of each combination of the keys' values.
  std::vector<const Candidate*> one_of_each(const std::vector<std::string>& keys) const;
  /// The distinct values of a key, numbers in ascending order and texts in order of appearance.
  std::vector<Value> values_of(const std::string& key, const Filter& filter) const;

  struct Edge {
    std::string key;
    bool is_largest;
  };
  /// The tuned keys in which a champion has the largest or smallest value that its kind has tried, and could go on.
  std::vector<Edge> keys_at_edge(const Candidate& champion) const;

  /// The candidate that stands for those that pass the filter: the best, or else the first.
  const Candidate* representative(const Filter& filter) const;
  /// The keys that get a curve or a map each. With nothing to choose by, that is all that are not drawn.
  std::vector<std::string> group_keys(const std::vector<std::string>& drawn) const;

  /// The one that chooses or, with none, the one that is there.
  std::string shown_split() const;
  bool is_measured(const std::string& on_split) const;
  /// The metric that selects; but `error` for a `loss` that equals it.
  std::string shown_metric() const;

  MetricKind metric;
  std::string split;                   // that chooses: validation, else cv, else none
  std::vector<std::string> axes = {};  // those of the sweep that its own variants vary, but for the seed
  std::vector<Candidate> candidates = {};
  std::string identity = {};  // the same in a sweep of these settings on a part of the data
};

std::vector<Contest> contests_of(const Results& results);

/// The runs of each contest's best candidate.
std::vector<const TrialRecord*> winners(const Results& results);

Filter agrees_with(const TrialRecord& model, const std::vector<std::string>& keys);
Filter with_value(const Filter& filter, const std::string& key, const Value& value);

/// Equal for contests that differ only in `data.fraction`.
std::string learning_curve_of(const Contest& contest);

/// "cross-validated loss", "test error".
std::string metric_title(const std::string& split, const std::string& metric);

}  // namespace ssvm
