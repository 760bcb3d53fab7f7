#pragma once

#include <functional>

#include "host/registry.hpp"

namespace ssvm {

/// Gives the options that the user set for a plugin, once the plugin has been chosen.
using Configure = std::function<PluginRecord(const Plugin&)>;

/// The options that were given for the plugin, and its defaults for the rest. One that has no default is taken from
/// the features, so that a loss need not name their taxonomy again.
PluginRecord completed(const Plugin& plugin, const PluginRecord& given, const PluginRecord& features);

}  // namespace ssvm
