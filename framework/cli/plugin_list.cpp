#include <array>

#include "cli/command.hpp"
#include "host/matching.hpp"
#include "support/error.hpp"
#include "support/named.hpp"
#include "support/text.hpp"

namespace ssvm::cli {
namespace {

const Names<ssvm_guarantee> guarantee_names{
    {"exact", SSVM_EXACT}, {"approximate, with an upper bound", SSVM_BOUNDED}, {"approximate", SSVM_APPROXIMATE}};
const Names<ssvm_option_type> type_names{
    {"text", SSVM_TEXT}, {"number", SSVM_NUMBER}, {"integer", SSVM_INTEGER}, {"file", SSVM_FILE}};

/// A features plugin names its structure only once it is open, so it is opened on made-up labels.
std::string describe_features(const Plugin& plugin) {
  std::string loss = fmt::format("usual loss: {}", plugin.features_table.usual_loss);
  try {
    return fmt::format("structure: {}; {}", Instance(plugin, {}, {{"1", "2"}, ""}).layout().structure, loss);
  } catch (const PluginError&) {
    return loss;
  }
}

std::string describe_oracle(const Plugin& plugin) {
  const ssvm_oracle& table = plugin.oracle_table;
  std::string text = name_of(guarantee_names, table.guarantee);
  for (const auto& [name, forms] : {std::pair("margin", table.margin_forms), std::pair("slack", table.slack_forms)}) {
    if (forms == 0) continue;
    text += fmt::format("; own {} search for {}", name,
                        table.only_loss != nullptr ? table.only_loss : "losses known " + describe_forms(forms));
  }
  return text;
}

std::string describe_kernel(const ssvm_kernel& table) {
  return fmt::format("{} positive semi-definite{}",
                     table.is_proven != 0 ? "declared to be" : "tested on the training rows for being",
                     table.needs_nonnegative != 0 ? "; takes no negative value" : "");
}

std::string describe_abilities(const Plugin& plugin) {
  if (plugin.kind == "features") return describe_features(plugin);
  if (plugin.kind == "kernel") return describe_kernel(plugin.kernel_table);
  const std::string fits =
      fmt::format("fits: {}; ", plugin.structures != nullptr ? join(words(plugin.structures)) : "any structure");
  return fits + (plugin.kind == "loss" ? "known " + describe_forms(forms_of(plugin)) : describe_oracle(plugin));
}

std::string describe(const Plugin& plugin) {
  std::string text = fmt::format("{} {} (version {}): {}\n    {}\n", plugin.kind, plugin.name, plugin.version,
                                 plugin.help, describe_abilities(plugin));
  for (const ssvm_option& option : plugin.declared_options()) {
    const std::string type =
        option.choices != nullptr ? join(words(option.choices), "|") : name_of(type_names, option.type);
    const std::string fallback = option.fallback == nullptr ? "required"
                                 : *option.fallback == '\0' ? "optional"
                                                            : fmt::format("default {}", option.fallback);
    text += fmt::format("    {}.{} ({}, {}): {}\n", plugin.kind, option.name, type, fallback,
                        option.help != nullptr ? option.help : "");
  }
  return text + fmt::format("    {}\n", plugin.file.string());
}

int list(const Arguments& arguments) {
  const Registry registry = find_plugins(arguments);
  for (const std::string& kind : plugin_kinds) {
    for (const Plugin& plugin : registry.plugins()) {
      if (plugin.kind == kind) print(describe(plugin));
    }
  }
  return exit_status::done;
}

}  // namespace

Command plugin_list_command() {
  return {"plugin list", {}, "list the plugins, their options and what they work with", {plugin_dir_flag}, list};
}

}  // namespace ssvm::cli
