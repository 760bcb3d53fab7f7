#pragma once

#include "sweep/corpus.hpp"

namespace ssvm {

/// What `features.name = auto` stands for. Refuses where a guess could train the wrong task.
const Plugin& guess_features(const Corpus& corpus, const Registry& registry);

}  // namespace ssvm
