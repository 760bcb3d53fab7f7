#include "host/opaque_structure.hpp"

namespace ssvm {
namespace {

int fit_nothing(const ssvm_settings* /*settings*/, const ssvm_example* /*examples*/, std::size_t /*count*/,
                const ssvm_sink* /*sink*/, ssvm_error* /*error*/) {
  return 0;
}

int declare_layout(const ssvm_settings* settings, const ssvm_fitted* /*fitted*/, void** /*self*/, ssvm_layout* layout,
                   ssvm_error* /*error*/) {
  const auto& structure = *static_cast<const OpaqueStructure*>(settings->user);
  *layout = {.constant = {"w", 1, structure.dimension()}, .flags = SSVM_NO_POTENTIALS};
  return 0;
}

int open_nothing(const ssvm_settings* /*settings*/, const ssvm_fitted* /*fitted*/, void** /*self*/,
                 ssvm_error* /*error*/) {
  return 0;
}

void close_nothing(void* /*self*/) {}

}  // namespace

void add_opaque_plugins(Registry& registry, const char* name, OpaqueStructure& structure, bool is_exact) {
  // These only mark each plugin's kind. The host reads the tables in a Plugin.
  static constexpr ssvm_features is_features{};
  static constexpr ssvm_loss is_loss{};
  static constexpr ssvm_oracle is_oracle{};

  Plugin features{{.name = name, .version = "", .help = "", .features = &is_features}, "features", own_file()};
  features.features_table = {
      .usual_loss = name, .fit = fit_nothing, .open = declare_layout, .close = close_nothing, .user = &structure};
  features.opaque = &structure;
  registry.add(std::move(features));

  Plugin loss{{.name = name, .version = "", .help = "", .loss = &is_loss}, "loss", own_file()};
  loss.loss_table = {.open = open_nothing, .close = close_nothing};
  registry.add(std::move(loss));

  Plugin oracle{{.name = name, .version = "", .help = "", .oracle = &is_oracle}, "oracle", own_file()};
  oracle.oracle_table = {.guarantee = is_exact ? SSVM_EXACT : SSVM_APPROXIMATE,
                         .margin_forms = SSVM_ANY_LOSS,
                         .slack_forms = SSVM_ANY_LOSS,
                         .open = open_nothing,
                         .close = close_nothing};
  registry.add(std::move(oracle));
}

}  // namespace ssvm
