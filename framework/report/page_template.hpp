#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace ssvm {

/// Fills the two kinds of Mustache tag that the page uses. {{name}} is a text, escaped for HTML, and {{.}} the current
/// one. {{#name}}...{{/name}} is repeated for each member of a list, and kept once for an object or true. A name is
/// looked for from the innermost section outwards, and one that is nowhere throws.
std::string fill_template(std::string_view text, const nlohmann::json& data);

}  // namespace ssvm
