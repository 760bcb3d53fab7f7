#include "settings/point.hpp"

#include "readers/text_file.hpp"

namespace ssvm {

std::optional<Value> Point::given(const Key& key) const {
  const auto found = choices_.find(key.name);
  if (found == choices_.end()) return std::nullopt;
  const auto& [assignment, index] = found->second;
  return key.parse(*assignment, assignment->values[index]);
}

TrialOptions Point::options() const {
  TrialOptions options;
  for (const HostKey& key : host_keys()) {
    if (const auto value = given(key)) key.set(options, *value);
  }
  return options;
}

void Point::record(const TrialOptions& options) {
  for (const HostKey& key : host_keys()) {
    const auto value = key.applies(options) ? key.get(options) : std::nullopt;
    if (!value) continue;
    settings[key.name] = *value;
    if (key.type == SSVM_FILE) paths.insert(key.name);
  }
}

void Point::record(const Plugin& plugin, const PluginRecord& record) {
  for (std::size_t i = 0; const ssvm_option& option : plugin.declared_options()) {
    const Key key = Key::of_plugin(plugin.kind, option);
    const std::string& text = record.options[i++].text;
    if (std::ranges::count(host_keys(), key.name, &Key::name) > 0) continue;  // a kernel's gamma, say
    const bool is_text = text.empty() || option.type == SSVM_FILE;
    settings[key.name] = is_text ? text : key.parse({key.name, {}, "the default", {}}, text);
    if (option.type != SSVM_FILE) continue;
    paths.insert(key.name);
    if (!text.empty()) settings["data.encoding"] = options().encoding;
  }
}

PluginRecord Point::options_for(const Plugin& plugin) const {
  PluginRecord record;
  for (const ssvm_option& option : plugin.declared_options()) {
    const Key key = Key::of_plugin(plugin.kind, option);
    std::optional<Value> value = given(key);
    const bool is_file = option.type == SSVM_FILE;
    if (!value && is_file && option.fallback != nullptr) value = option.fallback;
    if (!value) continue;
    OptionValue& taken = record.options.emplace_back(OptionValue{option.name, to_text(*value)});
    if (!is_file || taken.text.empty()) continue;
    taken.content = blaming({key.name}, [&] { return TextFile(taken.text, options().encoding).rest(); });
  }
  return record;
}

std::string Point::origin(const std::vector<std::string>& options_or_keys) const {
  for (const std::string& name : options_or_keys) {
    const auto found = choices_.find(name.find('.') != std::string::npos ? name : spell_keys('`' + name + '`'));
    if (found != choices_.end()) return found->second.first->origin;
  }
  return experiment_.source;
}

}  // namespace ssvm
