// Where a later input is plainly not like the one that a model was trained on.
#pragma once

#include "data/profile.hpp"
#include "host/examples.hpp"
#include "support/named.hpp"

namespace ssvm {

enum class IfMismatch : std::uint8_t { stop, warn };
inline const Names<IfMismatch> if_mismatch_names{{"stop", IfMismatch::stop}, {"warn", IfMismatch::warn}};

/// Refuses a mismatch, or returns a warning for each.
Notes hold_against(const Profile& profile, const Instance& features, const Encoding& encoding, const Examples& examples,
                   IfMismatch response);

/// Warns of a training input that no later one could be like.
Notes doubts_on(const Profile& profile, const Dataset& train);

}  // namespace ssvm
