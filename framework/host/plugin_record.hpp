#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "support/hash.hpp"

namespace ssvm {

/// The name of every plugin that is written in Python.
inline constexpr const char* python_plugin = "python";

struct OptionValue {
  std::string name, text;
  std::string content = {};  // of the file that `text` names
};

/// Names a plugin and holds all that it is given. It has no path, so a model cannot make the host load one.
struct PluginRecord {
  /// Equal for equal names and options; a file counts by its content.
  std::string identity() const {
    std::string text = name;
    for (const OptionValue& option : options) {
      text += ' ' + option.name + '=' + std::to_string(hash(option.content.empty() ? option.text : option.content));
    }
    return text;
  }

  /// Null if it has none of that name.
  const OptionValue* find(std::string_view option) const {
    const auto found = std::ranges::find(options, option, &OptionValue::name);
    return found != options.end() ? &*found : nullptr;
  }

  std::string name = "auto";
  std::string version = {};
  std::vector<OptionValue> options = {};
};

/// What a features plugin learned from the training examples.
struct FittedState {
  std::vector<std::string> labels;
  std::string state;
};

}  // namespace ssvm
