// What needs Unicode's tables, from ICU. Text is UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace ssvm::unicode {

/// Equal for texts that differ only in case, in how accents are encoded, or in the kind of space.
std::string folded(std::string_view text);

}  // namespace ssvm::unicode
