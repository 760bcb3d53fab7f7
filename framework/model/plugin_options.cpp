#include "model/plugin_options.hpp"

#include "model/options.hpp"

namespace ssvm {

PluginRecord completed(const Plugin& plugin, const PluginRecord& given, const PluginRecord& features) {
  for (const OptionValue& value : given.options) {
    if (!plugin.declares(value.name)) reject({plugin.kind}, "{} has no option {}", plugin.title(), cite(value.name));
  }
  PluginRecord record{plugin.name, plugin.version};
  for (const ssvm_option& option : plugin.declared_options()) {
    if (const OptionValue* const value = given.find(option.name)) {
      record.options.push_back(*value);
    } else if (option.fallback != nullptr) {
      record.options.push_back({option.name, option.fallback});
    } else if (const OptionValue* const shared = features.find(option.name)) {
      record.options.push_back(*shared);
    } else {
      reject({plugin.kind}, "{} needs {}.{}: {}", plugin.title(), plugin.kind, option.name, option.help);
    }
  }
  return record;
}

}  // namespace ssvm
