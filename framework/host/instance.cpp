#include "host/instance.hpp"

#include <algorithm>
#include <ssvm/labels.hpp>

#include "data/limits.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

/// One setting per declared option. An option that a model's record lacks takes its default.
std::vector<ssvm_setting> settings_for(const Plugin& plugin, const PluginRecord& record) {
  std::vector<ssvm_setting> settings;
  for (const ssvm_option& option : plugin.declared_options()) {
    const auto given = std::ranges::find(record.options, option.name, &OptionValue::name);
    const bool is_given = given != record.options.end();
    const char* const text = is_given ? given->text.c_str() : option.fallback;
    if (text == nullptr) throw PluginError(plugin, fmt::format("the option '{}' is required", option.name));
    settings.push_back({option.name, text, to_number(text).value_or(NAN), is_given ? given->content.c_str() : ""});
  }
  return settings;
}

}  // namespace

void Instance::raise(const Plugin& plugin, ssvm_error& error) {
  error.message[sizeof error.message - 1] = '\0';
  // That is the machine's fault and not the plugin's or the data's.
  if (std::string_view(error.message) == std::bad_alloc().what()) throw std::bad_alloc();
  throw PluginError(plugin, error.message[0] != '\0' ? error.message : "it failed without a message", error.line);
}

FittedState Instance::fit(const Plugin& plugin, const PluginRecord& record, std::span<const Example> examples) {
  const std::vector<ssvm_setting> items = settings_for(plugin, record);
  const ssvm_settings settings{items.size(), items.data(), plugin.user()};
  FittedState result;
  ssvm_sink sink{};
  sink.host = &result;
  sink.fitted = [](void* host, const ssvm_fitted* fitted) {
    *static_cast<FittedState*>(host) = {{fitted->labels, fitted->labels + fitted->label_count},
                                        fitted->state != nullptr ? fitted->state : ""};
  };
  checked(plugin, plugin.features_table.fit, &settings, examples.data(), examples.size(), &sink);
  if (result.labels.size() > limits::labels) {
    throw PluginError(plugin,
                      fmt::format("there are {} labels, and the limit is {}", result.labels.size(), limits::labels));
  }
  return result;
}

Instance::Instance(const Plugin& plugin, PluginRecord record, FittedState fitted)
    : plugin_(plugin), record_(std::move(record)), fitted_(std::move(fitted)) {
  const std::vector<ssvm_setting> items = settings_for(plugin, record_);
  const ssvm_settings settings{items.size(), items.data(), plugin.user()};
  std::vector<const char*> labels;
  labels.reserve(fitted_.labels.size());
  for (const std::string& label : fitted_.labels) labels.push_back(label.c_str());
  const ssvm_fitted state{labels.size(), labels.data(), fitted_.state.c_str()};
  if (plugin.features == nullptr) {
    auto open = kernel().open;
    if (plugin.loss != nullptr) open = loss().open;
    if (plugin.oracle != nullptr) open = oracle().open;
    checked(plugin, open, &settings, &state, &self_);
    return;
  }
  checked(plugin, features().open, &settings, &state, &self_, &layout_);
  if (layout_.structure == nullptr) layout_.structure = plugin.name;
  if (layout_.input.name == nullptr) layout_.input.name = "unary";
  if (layout_.edge.name == nullptr) layout_.edge.name = "pairwise";
  if (layout_.constant.name == nullptr) layout_.constant.name = "constant";
  if (layout_.constant.rows == 0) layout_.constant.rows = 1;
  outputs_ = &output_kind(layout_);
}

Instance::~Instance() {
  if (plugin_.features != nullptr) {
    features().close(self_);
  } else if (plugin_.loss != nullptr) {
    loss().close(self_);
  } else if (plugin_.oracle != nullptr) {
    oracle().close(self_);
  } else {
    kernel().close(self_);
  }
}

}  // namespace ssvm
