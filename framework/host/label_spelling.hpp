// To a plugin, ? is the unknown label unless it is one of the fitted labels, and two spellings of a number are one
// label unless both are. Where the user or the file says otherwise, the host respells the labels that it hands over.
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

/// Fits a features plugin on such labels, and gives the result the data's own spelling back.
FittedState fit_on_labels(const Plugin& features, const PluginRecord& record, const Dataset& data);

}  // namespace ssvm
