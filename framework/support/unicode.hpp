// What needs Unicode's tables, from ICU. Text is UTF-8.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ssvm::unicode {

/// Equal for texts that differ only in case, in how accents are encoded, or in the kind of space.
std::string folded(std::string_view text);

std::string lower_case(std::string_view text);

/// X for each run of capitals, x for other letters and d for digits. Other characters stay, once for each run.
std::string shape(std::string_view text);

/// The runs of two or more letters, marks, digits or underscores, in lower case.
std::vector<std::string> words_of(std::string_view text);

/// A regular expression in ICU's syntax, for one thread.
class Pattern {
 public:
  explicit Pattern(const std::string& expression);

  /// The first part of the text that matches. Throws InputError if the search backtracks for too long.
  std::optional<std::string> find(std::string_view text) const;

 private:
  struct Matcher;
  std::shared_ptr<Matcher> matcher_;
};

}  // namespace ssvm::unicode
