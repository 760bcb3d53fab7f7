#pragma once

#include <optional>
#include <string>

#include "support/unicode.hpp"

namespace ssvm {

/// A template's %x[OFFSET,COLUMN] and its kin: something made from one cell near a token.
struct Macro {
  /// Removes one from the front of `text`. Throws InputError with the cause alone.
  static Macro take(std::string_view& text, const std::string& origin);

  bool is_number() const { return letter == 'n'; }
  /// Whether it takes the cell as it stands.
  bool is_plain() const { return letter == 'x' || is_number(); }
  /// Equal for macros that make the same of a cell.
  std::string recipe() const { return letter + expression; }
  std::string apply(std::string_view cell) const;

  std::string origin;  // its file and line
  std::string text;    // as it was written
  char letter = 'x';
  bool is_absolute = false;  // the offset counts from 1 at the start, or from −1 at the end
  std::ptrdiff_t offset = 0;
  std::size_t column = 0;
  std::string expression = {};
  std::optional<unicode::Pattern> pattern = {};
};

/// The end of the macro at the front of the text, or npos.
std::size_t closing_bracket(std::string_view text);

/// Whether the cell is a usual mark for a missing number.
bool stands_for_no_number(std::string_view cell);

}  // namespace ssvm
