#include "cli/command.hpp"
#include "settings/host_keys.hpp"
#include "support/text.hpp"

namespace ssvm::cli {
namespace {

std::string values_of(const Key& key) {
  if (key.choices != nullptr) return join(words(key.choices));
  if (key.type == SSVM_TEXT) return "text";
  if (key.type == SSVM_FILE) return "a file";
  const std::string least = key.range.least == above_zero ? "above 0" : fmt::format("from {}", key.range.least);
  return fmt::format("a {}number {}", key.type == SSVM_INTEGER ? "whole " : "", least);
}

int keys(const Arguments& /*arguments*/) {
  for (const HostKey& key : host_keys()) {
    const std::optional<Value> usual = key.fallback != nullptr ? Value(key.fallback) : key.get({});
    print(
        fmt::format("{:<34}{}\n    {}\n", key.name + (usual ? " = " + to_text(*usual) : ""), values_of(key), key.help));
  }
  print("\nssvm plugin list has each plugin's own keys.\n");
  return exit_status::done;
}

}  // namespace

Command keys_command() { return {"keys", {}, "list the keys of an experiment, with their defaults", {}, keys}; }

}  // namespace ssvm::cli
