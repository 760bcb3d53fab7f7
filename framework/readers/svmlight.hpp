#pragma once

#include "data/dataset.hpp"

namespace ssvm {

/// Features come last, and a table's time of day has no second one beside it.
bool is_svmlight_line(std::string_view line);

/// Replaces `row` with the INDEX:VALUE pairs in `text`, sorted. Throws InputError with the cause alone.
void parse_features(std::string_view text, std::vector<Feature>& row);

}  // namespace ssvm
