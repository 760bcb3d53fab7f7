#include "host/unknown_labels.hpp"

#include <algorithm>
#include <ssvm/labels.hpp>

namespace ssvm {
namespace {

/// A real ? while the plugin does not know it. No reader gives a label a space at its end.
constexpr const char* disguised = "? ";

}  // namespace

bool is_unknown(const Dataset& data, std::string_view label) {
  return data.unknown.empty() ? label == unknown_label : data.unknown != "none" && label == data.unknown;
}

std::vector<const char*> labels_for(const Plugin& features, const Dataset& data,
                                    const std::vector<std::string>& fitted) {
  if (is_unknown(data, unknown_label) || features.features_table.single_lines != 0 || data.holds_records) return {};
  if (std::ranges::count(fitted, unknown_label) > 0) return {};
  std::vector<const char*> labels = data.labels;
  for (const char*& label : labels) {
    if (label == unknown_label) {
      label = disguised;
    } else if (is_unknown(data, label)) {
      label = unknown_label.data();
    }
  }
  return labels;
}

void restore_labels(FittedState& fitted) {
  if (std::ranges::count(fitted.labels, disguised) == 0) return;
  std::erase(fitted.labels, unknown_label);
  std::ranges::replace(fitted.labels, std::string(disguised), std::string(unknown_label));
}

}  // namespace ssvm
