#pragma once

#include <ssvm/abi.h>

#include <cmath>
#include <span>

#include "model/ranges.hpp"
#include "settings/experiment.hpp"
#include "store/settings.hpp"

namespace ssvm {

/// A key of the experiment file: the host's own, or a plugin's option.
struct Key {
  static Key of_plugin(const std::string& kind, const ssvm_option& option);

  /// Checks one of an assignment's values, and puts it in its usual spelling.
  Value parse(const Assignment& assignment, const std::string& text) const;

  std::string name;
  ssvm_option_type type = SSVM_TEXT;
  const char* fallback = nullptr;  // null: there is none, or it depends on other keys
  const char* choices = nullptr;
  Range range = {};
  const char* file_ending = nullptr;  // a text that has it is a path
};

/// Refuses the assignment's key, naming the nearest of the known ones.
[[noreturn]] void refuse_unknown_key(const Assignment& assignment, std::span<const Key> known);

}  // namespace ssvm
