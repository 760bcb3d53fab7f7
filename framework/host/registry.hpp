#pragma once

#include <ssvm/abi.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "host/plugin_record.hpp"

namespace ssvm {

class OpaqueStructure;

/// A loaded plugin. Libraries are never unloaded, so its pointers stay valid.
struct Plugin : ssvm_plugin {
  /// "oracle 'viterbi'".
  std::string title() const;
  /// A plugin that names no structure fits all of states, and those of items if it is a loss that knows them.
  bool fits(const ssvm_layout& layout) const;
  /// Whether it names no other structure than this one, or than all those of items.
  bool is_only_for_items(const ssvm_layout& layout) const;
  void* user() const;
  /// Only features that spell a whole example's label, such as a set, can give an empty one a meaning.
  bool spells_whole_labels() const { return features_table.spell != nullptr && features_table.single_lines != 0; }
  std::span<const ssvm_option> declared_options() const { return {options, option_count}; }
  bool declares(std::string_view option) const {
    return std::ranges::count(declared_options(), option, &ssvm_option::name) > 0;
  }

  std::string kind;  // features, loss, oracle or kernel: its section in an experiment file
  std::filesystem::path file;
  // The table of its kind, completed with nulls.
  ssvm_features features_table{};
  ssvm_loss loss_table{};
  ssvm_oracle oracle_table{};
  ssvm_kernel kernel_table{};
  /// Of features that stand for such a structure. They only declare its layout, and its loss and oracle do nothing.
  const OpaqueStructure* opaque = nullptr;
};

inline const std::vector<std::string> plugin_kinds{"features", "loss", "oracle", "kernel"};

/// The plugins in the given folders, then in SSVM_PLUGIN_PATH, then beside the program.
/// The first of a kind and name hides the rest, and stands in for them.
class Registry {
 public:
  explicit Registry(const std::vector<std::string>& folders = {});

  /// Adds a plugin of this process, before all others. What it points to must outlive the registry.
  void add(const ssvm_plugin& declared, const ssvm_kernel* kernel = nullptr);
  /// Likewise, for a plugin that the host has made itself.
  void add(Plugin plugin);

  const std::deque<Plugin>& plugins() const { return plugins_; }
  /// Null if there is none.
  const Plugin* find(std::string_view kind, std::string_view name) const;
  /// The plugin that a model names. Refuses if there is none.
  const Plugin& for_model(std::string_view kind, const PluginRecord& record) const;
  /// The first features plugin for a kind of data, such as SSVM_CLASSES. Refuses if there is none.
  const Plugin& suited_to(unsigned kind) const;
  /// Says that there is no such plugin, and what there is.
  std::string explain_missing(std::string_view kind, std::string_view name) const;
  /// One message for each library that could not be used.
  const std::vector<std::string>& rejections() const { return rejections_; }

 private:
  void load(const std::filesystem::path& file);

  std::deque<Plugin> plugins_;
  std::vector<std::string> rejections_;
};

/// The program or library that holds the framework.
std::filesystem::path own_file();

/// A path within the installation, or the build tree, that the framework runs from.
std::filesystem::path installed(const std::filesystem::path& relative);

/// A hash of a program's or library's bytes, as they were when first asked for.
std::uint64_t build_hash(const std::filesystem::path& file);

}  // namespace ssvm
