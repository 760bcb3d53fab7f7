#pragma once

#include <set>

#include "host/instance.hpp"
#include "settings/host_keys.hpp"

namespace ssvm {

/// One point of the grid: text on the way in, and a trial's settings on the way out.
class Point {
 public:
  using Choices = std::map<std::string, std::pair<const Assignment*, std::size_t>>;

  Point(const Experiment& experiment, Choices choices) : experiment_(experiment), choices_(std::move(choices)) {}

  /// The defaults, but for the keys that are given.
  TrialOptions options() const;
  /// Puts the keys that apply into `settings`.
  void record(const TrialOptions& options);
  void record(const Plugin& plugin, const PluginRecord& record);
  /// Those of a plugin's options that are given, with the text of the files that they name.
  PluginRecord options_for(const Plugin& plugin) const;

  /// Runs `body`. If it rejects options, the error names their keys, and the place of the first that is given.
  template <class Body>
  decltype(auto) explaining(const Body& body) const {
    try {
      return body();
    } catch (const OptionError& error) {
      refuse("{}: {}", origin(error.options), spell_keys(error.what()));
    }
  }

  Settings settings;
  std::set<std::string> paths;  // the keys in `settings` that name files

 private:
  std::optional<Value> given(const Key& key) const;
  std::string origin(const std::vector<std::string>& options_or_keys) const;

  const Experiment& experiment_;
  Choices choices_;
};

}  // namespace ssvm
