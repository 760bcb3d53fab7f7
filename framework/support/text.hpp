#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ssvm {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string join(std::span<const std::string> items, std::string_view separator = ", ");

/// The pieces between runs of spaces and tabs.
std::vector<std::string> words(std::string_view text);
/// The pieces between separators, trimmed. Empty text has none.
std::vector<std::string> split(std::string_view text, char separator);
/// Whether it is one or more of 0 to 9, and nothing else.
bool is_digits(std::string_view text);
bool has_word(std::string_view text, std::string_view word);

/// Removes the first line from `text` and returns it, without its end.
std::string_view take_line(std::string_view& text);

/// The candidate that the fewest edits turn `word` into.
std::string nearest(std::string_view word, std::span<const std::string> candidates);

/// Says which two of the texts differ only in case or in Unicode form, if any do.
std::optional<std::string> near_twins(std::span<const std::string> texts);

/// User text for a message: in quotes, cut short, with control characters made visible.
std::string cite(std::string_view text);

/// Whether it is only letters, digits, - and _, and so safe as the name of a file.
bool is_plain_name(std::string_view name);

/// The number of code points in UTF-8 text.
std::size_t characters(std::string_view text);

/// "1 trial", "2 trials".
std::string count_of(std::size_t count, std::string_view noun);

}  // namespace ssvm
