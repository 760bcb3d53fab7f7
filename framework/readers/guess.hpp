#pragma once

#include "readers/format.hpp"

namespace ssvm {

/// Null if the text opens with none.
const Format* format_by_signature(std::string_view text);

/// The format that the start of a file proves, or that the keys in `asked` imply. Refuses a file that shows none, or
/// two.
std::string guess_format(TextFile& file, const Schema& asked);

}  // namespace ssvm
