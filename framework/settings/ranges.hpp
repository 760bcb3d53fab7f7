#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ssvm {

/// The values that `1 .. 5`, `0.2 .. 1 + 0.2`, `2^-5 .. 2^15 x 4` or `2^3` stands for. Any other text stands for
/// itself.
std::vector<std::string> values_of_range(std::string_view text, const std::string& origin);

}  // namespace ssvm
