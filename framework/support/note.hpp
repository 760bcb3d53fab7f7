#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace ssvm {

/// What the user should know, where it is no cause to stop.
struct Note {
  enum class Level : std::uint8_t {
    remark,  // how something was read or chosen
    warning  // that the result may not be what was meant
  };

  template <class... Args>
  static Note remark(fmt::format_string<Args...> pattern, Args&&... args) {
    return {Level::remark, fmt::format(pattern, std::forward<Args>(args)...),
            fmt::to_string(fmt::string_view(pattern))};
  }
  template <class... Args>
  static Note warning(fmt::format_string<Args...> pattern, Args&&... args) {
    return remark(pattern, std::forward<Args>(args)...).as(Level::warning);
  }

  Note as(Level new_level) const { return {new_level, text, kind}; }
  /// Makes it another kind than those on other subjects.
  Note about(const std::string& subject) const { return {level, text, kind + subject}; }
  bool operator==(const Note&) const = default;

  Level level;
  std::string text;
  std::string kind;  // the same for notes that differ only in their places and counts
};

using Notes = std::vector<Note>;

inline std::vector<std::string> texts_of(const Notes& notes) {
  std::vector<std::string> texts;
  texts.reserve(notes.size());
  for (const Note& note : notes) texts.push_back(note.text);
  return texts;
}

}  // namespace ssvm
