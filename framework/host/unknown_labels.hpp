// To a plugin, ? is the unknown label unless it is one of the fitted labels. A user may choose another text, or none,
// and the host then respells the labels that it hands over.
#pragma once

#include "data/dataset.hpp"
#include "host/plugin_record.hpp"
#include "host/registry.hpp"

namespace ssvm {

/// Whether this label of the data stands for an unknown one.
bool is_unknown(const Dataset& data, std::string_view label);

/// The labels as a features plugin must see them, given the labels that it has been fitted to so far. Empty if they are
/// the data's own.
std::vector<const char*> labels_for(const Plugin& features, const Dataset& data,
                                    const std::vector<std::string>& fitted);

/// Gives a plugin that has been fitted on such labels the data's own spelling back.
void restore_labels(FittedState& fitted);

}  // namespace ssvm
