// What a linear model has learnt, in its users' words.
#pragma once

#include "report/heat_maps.hpp"
#include "report/plain_table.hpp"

namespace ssvm {

/// Each label's heaviest features. Refuses a model whose weights are not by label and by named feature.
PlainTable feature_table(const StoredModel& model, std::size_t count, bool is_rounded = true);

/// A chain's weights from label to label, if it has those and they are few enough to read.
std::vector<HeatMap> transition_map(const StoredModel& model, const std::string& caption);

}  // namespace ssvm
