#include "host/registry.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <sstream>
// Boost 1.74's library_info.hpp needs <vector> first, which registry.hpp brings.
#include <boost/dll/library_info.hpp>
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

namespace fs = std::filesystem;

struct Library : ssvm_library {
  const ssvm_kernel* (*kernel_at)(std::size_t);  // may be null
};

Library open_library(const fs::path& file) {
  try {
    // Loading a truncated library would raise SIGBUS; reading its section table only throws.
    boost::dll::library_info(file).sections();
  } catch (const std::exception&) {
    fail("the file is truncated, or is not a shared library");
  }
  // With rtld_now, a missing symbol fails here and not in the middle of a run.
  boost::dll::shared_library library(fs::absolute(file), boost::dll::load_mode::rtld_now);
  if (!library.has("ssvm_entry")) fail("the symbol ssvm_entry is missing; define it with SSVM_EXPORT");

  static std::mutex mutex;
  static auto& never_unloaded = *new std::deque<boost::dll::shared_library>;
  const std::scoped_lock lock(mutex);
  const boost::dll::shared_library& kept = never_unloaded.emplace_back(std::move(library));
  const ssvm_library* const entry = kept.get<const ssvm_library*()>("ssvm_entry")();
  if (entry == nullptr) fail("ssvm_entry returned null");
  if (entry->abi_version != SSVM_ABI_VERSION) {
    fail("it was built for ABI version {}, and this program has version {}; rebuild it", entry->abi_version,
         int{SSVM_ABI_VERSION});
  }
  return {*entry,
          kept.has("ssvm_kernel_entry") ? &kept.get<const ssvm_kernel*(std::size_t)>("ssvm_kernel_entry") : nullptr};
}

template <class Functions>
void copy_table(const Functions& given, Functions& table) {
  std::memcpy(&table, &given, std::min(given.size, sizeof table));
}

Plugin describe(const ssvm_plugin& declared, const ssvm_kernel* kernel, const fs::path& file) {
  if (declared.name == nullptr) fail("a plugin in it has no name");
  Plugin plugin{declared, "", file};
  if (plugin.version == nullptr) plugin.version = "";
  if (plugin.help == nullptr) plugin.help = "";
  const auto all_set = [](auto... functions) { return ((functions != nullptr) && ...); };
  bool complete = false;
  if (declared.features != nullptr) {
    plugin.kind = "features";
    ssvm_features& table = plugin.features_table;
    copy_table(*declared.features, table);
    complete = all_set(table.usual_loss, table.fit, table.open, table.close, table.shape, table.truth, table.terms);
  } else if (declared.loss != nullptr) {
    plugin.kind = "loss";
    copy_table(*declared.loss, plugin.loss_table);
    complete = all_set(plugin.loss_table.open, plugin.loss_table.close, plugin.loss_table.value);
  } else if (declared.oracle != nullptr) {
    plugin.kind = "oracle";
    ssvm_oracle& table = plugin.oracle_table;
    copy_table(*declared.oracle, table);
    complete = all_set(table.open, table.close, table.argmax) &&
               ((table.margin_forms | table.slack_forms) == 0 || all_set(table.most_violated));
  } else if (kernel != nullptr) {
    plugin.kind = "kernel";
    copy_table(*kernel, plugin.kernel_table);
    complete = all_set(plugin.kernel_table.open, plugin.kernel_table.close, plugin.kernel_table.fill);
  }
  if (!complete) fail("the plugin '{}' lacks a function that <ssvm/abi.h> requires", declared.name);
  return plugin;
}

auto find_in(auto& plugins, std::string_view kind, std::string_view name) {
  return std::ranges::find_if(plugins, [&](const Plugin& plugin) {
    return plugin.kind == kind && lower_case(plugin.name) == lower_case(name);
  });
}

}  // namespace

std::string Plugin::title() const { return fmt::format("{} '{}'", kind, name); }

bool Plugin::fits(const ssvm_layout& layout) const {
  if (structures != nullptr && has_word(structures, layout.structure)) return true;
  if ((layout.flags & SSVM_HIGHER_ORDER) != 0 && oracle != nullptr) return false;
  if ((layout.flags & SSVM_ITEMS) == 0) return structures == nullptr;
  if (structures != nullptr && has_word(structures, "items")) return true;
  // Counts mean the same whatever the items are.
  return loss_table.by_counts != nullptr || (structures == nullptr && loss_table.per_item != nullptr);
}

bool Plugin::is_only_for_items(const ssvm_layout& layout) const {
  if (structures == nullptr || (layout.flags & SSVM_ITEMS) == 0) return false;
  const std::string_view named = structures;
  return named == "items" || named == layout.structure;
}

void* Plugin::user() const {
  if (features != nullptr) return features_table.user;
  if (loss != nullptr) return loss_table.user;
  return oracle != nullptr ? oracle_table.user : kernel_table.user;
}

Registry::Registry(const std::vector<std::string>& folders) {
  std::vector<fs::path> search(folders.begin(), folders.end());
  for (const fs::path& folder : search) {
    if (!fs::is_directory(folder)) refuse("--plugin-dir {}: there is no such folder", folder.string());
  }
  const char* const listed = std::getenv("SSVM_PLUGIN_PATH");
  std::istringstream list(listed != nullptr ? listed : "");
  for (std::string folder; std::getline(list, folder, ':');) search.emplace_back(folder);
  search.push_back(installed(SSVM_PLUGIN_FOLDER));

  for (const fs::path& folder : search) {
    std::vector<fs::path> files;
    std::error_code no_folder;
    for (const fs::path& file : fs::directory_iterator(folder, no_folder)) {
      if (file.extension() == ".so") files.push_back(file);
    }
    std::ranges::sort(files);
    for (const fs::path& file : files) load(file);
  }
}

void Registry::add(const ssvm_plugin& declared, const ssvm_kernel* kernel) {
  add(describe(declared, kernel, own_file()));
}

void Registry::add(Plugin plugin) { plugins_.push_front(std::move(plugin)); }

void Registry::load(const fs::path& file) {
  try {
    const Library library = open_library(file);
    for (std::size_t i = 0; i < library.count; ++i) {
      Plugin plugin = describe(library.plugins[i], library.kernel_at != nullptr ? library.kernel_at(i) : nullptr, file);
      const auto earlier = find_in(plugins_, plugin.kind, plugin.name);
      if (earlier == plugins_.end()) {
        plugins_.push_back(std::move(plugin));
      } else {
        earlier->features_table.suits |= plugin.features_table.suits;
      }
    }
  } catch (const std::exception& error) {
    rejections_.push_back(fmt::format("{}: not loaded: {}", file.string(), cause_of(error)));
  }
}

const Plugin* Registry::find(std::string_view kind, std::string_view name) const {
  const auto found = find_in(plugins_, kind, name);
  return found == plugins_.end() ? nullptr : &*found;
}

const Plugin& Registry::for_model(std::string_view kind, const PluginRecord& record) const {
  if (const Plugin* const plugin = find(kind, record.name)) return *plugin;
  if (record.name == python_plugin) {
    refuse("the model's {0} plugin is Python code, which its file does not hold; open it with ssvm.load(path, {0}=...)",
           kind);
  }
  refuse("the model was trained with the {} plugin '{}', version {}, but {}", kind, record.name, record.version,
         explain_missing(kind, record.name));
}

const Plugin& Registry::suited_to(unsigned kind) const {
  const auto suits = [&](const Plugin& plugin) { return (plugin.features_table.suits & kind) != 0; };
  const auto found = std::ranges::find_if(plugins_, suits);
  if (found == plugins_.end()) refuse("no features plugin declares that it suits this data; name one");
  return *found;
}

std::string Registry::explain_missing(std::string_view kind, std::string_view name) const {
  std::vector<std::string> names;
  for (const Plugin& plugin : plugins_) {
    if (plugin.kind == kind) names.emplace_back(plugin.name);
  }
  return fmt::format(
      "there is no {} plugin {}; found: {}. Add its folder to SSVM_PLUGIN_PATH, or give it to the command's "
      "--plugin-dir",
      kind, cite(name), names.empty() ? "none" : join(names));
}

fs::path own_file() {
  // The loader names a library by its path, but the program only as it was started.
  const fs::path file = boost::dll::this_line_location();
  const bool is_library = file.extension() == ".so" || file.filename().string().starts_with("libssvm.so");
  return is_library ? fs::canonical(file) : boost::dll::program_location();
}

fs::path installed(const fs::path& relative) {
  // The Python module stands at the top of its tree, and the program and the library one folder down.
  const fs::path folder = own_file().parent_path();
  return (fs::exists(folder / SSVM_PLUGIN_FOLDER) ? folder : folder.parent_path()) / relative;
}

std::uint64_t build_hash(const fs::path& file) {
  static std::mutex mutex;
  static std::map<fs::path, std::uint64_t> known;
  const std::scoped_lock lock(mutex);
  if (!known.contains(file)) known[file] = hash(read_bytes(file));
  return known[file];
}

}  // namespace ssvm
