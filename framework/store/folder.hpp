#pragma once

#include "store/trial.hpp"

namespace ssvm {

/// Which trials form the current sweep. The folder may hold others, from earlier settings or data.
struct Sweep {
  std::string name;
  std::vector<std::string> axes;  // the keys that the experiment varies
  std::vector<std::string> ids;
  std::vector<std::string> variants;            // of each trial; empty texts if there are none
  std::vector<std::string> selects;             // the metric that judges each trial
  bool is_halved = false;                       // these trials are all that is left of a larger grid
  std::map<std::string, Settings> nested = {};  // by a best trial's id: the metrics of the whole choice
  /// By a finalist's id: facts that say in which keys it has the `largest` or `smallest` value of the whole grid.
  std::map<std::string, Settings> edges = {};
  std::string study = {};  // once all its stages have been run: the ID of the plan that had them
};

struct Results {
  Sweep sweep;
  std::vector<TrialRecord> trials;  // those of the sweep that are stored, in its order
  std::vector<std::string> notes;
};

/// The key under which a loaded trial's settings name its variant.
inline constexpr const char* variant_key = "experiment.variant";
inline constexpr const char* select_key = "evaluation.select";
inline constexpr const char* search_key = "evaluation.search";
inline std::string edge_fact(const std::string& key) { return "edge of " + key; }

/// A results folder; docs/results.md gives its layout.
class Folder {
 public:
  explicit Folder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }
  static std::filesystem::path relative_trial_path(const std::string& id) { return "trials/" + id + ".h5"; }
  std::filesystem::path trial_path(const std::string& id) const { return path_ / relative_trial_path(id); }
  std::filesystem::path index_path() const { return path_ / "results.h5"; }
  std::filesystem::path figures_path() const { return path_ / "figures.h5"; }
  std::filesystem::path images_path() const { return path_ / "figures"; }
  std::filesystem::path report_path() const { return path_ / "report.html"; }
  std::filesystem::path marker_path(const std::string& id) const { return path_ / "trials" / (id + ".running"); }
  /// A process that crashes, and is not just killed, leaves this file.
  std::filesystem::path crash_path() const { return path_ / "trials" / "crashed"; }

  /// Refuses a folder in which another program's file has the name of an HDF5 file of ours.
  void require_own_files() const;
  /// Creates the folder, and makes this sweep the current one.
  void begin(const Sweep& sweep) const;
  /// Whether the trial is stored, whole, and need not be run again.
  bool has_finished(const std::string& id) const;
  /// Removes what a process that died while storing the trial left behind.
  void remove_drafts(const std::string& id) const;
  Results load() const;
  void write_index(const Results& results) const;

 private:
  Sweep sweep_of_all_trials() const;

  std::filesystem::path path_;
};

/// One column for each figure, setting and metric of the trials. NaN or "" stands where a trial has none.
std::vector<h5::Column> columns_of(std::span<const TrialRecord> trials);

}  // namespace ssvm
