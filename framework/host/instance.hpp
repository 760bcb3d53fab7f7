#pragma once

#include <span>
#include <ssvm/views.hpp>
#include <stdexcept>

#include "host/output_kind.hpp"
#include "host/plugin_record.hpp"
#include "host/registry.hpp"

namespace ssvm {

/// A plugin reported an error or broke the contract. The message names the plugin.
struct PluginError : std::runtime_error {
  PluginError(const Plugin& plugin, const std::string& cause, std::size_t at = 0)
      : std::runtime_error(plugin.title() + ": " + cause), line(at) {}
  std::size_t line;  // within the example
};

/// An open plugin with its options.
class Instance {
 public:
  Instance(const Plugin& plugin, PluginRecord record, FittedState fitted);
  ~Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  /// Runs a features plugin's `fit`.
  static FittedState fit(const Plugin& plugin, const PluginRecord& record, std::span<const Example> examples);

  const Plugin& plugin() const { return plugin_; }
  const PluginRecord& record() const { return record_; }
  const FittedState& fitted() const { return fitted_; }
  const ssvm_features& features() const { return plugin_.features_table; }
  const ssvm_loss& loss() const { return plugin_.loss_table; }
  const ssvm_oracle& oracle() const { return plugin_.oracle_table; }
  const ssvm_kernel& kernel() const { return plugin_.kernel_table; }
  /// Of a features plugin.
  const Layout& layout() const { return layout_; }
  const OutputKind& outputs() const { return *outputs_; }
  bool has(unsigned flag) const { return (layout_.flags & flag) != 0; }
  /// If not, the score tables are its potentials.
  bool fills_potentials() const { return features().potentials != nullptr && !has(SSVM_SKIP_POTENTIALS); }

  /// Calls one of the plugin's functions, and throws what it reports.
  template <class Function, class... Args>
  void call(Function function, Args... args) const {
    checked(plugin_, function, self_, args...);
  }

  [[noreturn]] void blame(const std::string& cause) const { throw PluginError(plugin_, cause); }

 private:
  template <class Function, class... Args>
  static void checked(const Plugin& plugin, Function function, Args... args) {
    ssvm_error error;
    error.message[0] = '\0';
    error.line = 0;
    if (function(args..., &error) != 0) raise(plugin, error);
  }
  [[noreturn]] static void raise(const Plugin& plugin, ssvm_error& error);

  const Plugin& plugin_;
  PluginRecord record_;
  FittedState fitted_;
  void* self_ = nullptr;
  Layout layout_{};
  const OutputKind* outputs_ = nullptr;
};

}  // namespace ssvm
