#pragma once

#include "trial/corpus.hpp"

namespace ssvm {

/// Refuses data on which `features.name = auto` could train the wrong task.
void require_evident_task(const Corpus& corpus, const Registry& registry);

}  // namespace ssvm
