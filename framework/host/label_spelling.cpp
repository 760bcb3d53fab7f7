#include "host/label_spelling.hpp"

#include <algorithm>
#include <set>
#include <ssvm/labels.hpp>

#include "host/examples.hpp"

namespace ssvm {
namespace {

/// A real ? while the plugin does not know it. No reader gives a label a space at its end.
constexpr const char* disguised = "? ";

bool has_codes_that_look_alike(const Dataset& data) {
  if (!data.labels_are_codes) return false;
  const std::set<std::string_view> distinct(data.labels.begin(), data.labels.end());
  Labels merged;
  for (const std::string_view label : distinct) merged.add(label);
  return merged.size() < distinct.size();
}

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

FittedState fit_on_labels(const Plugin& features, const PluginRecord& record, const Dataset& data) {
  std::vector<const char*> labels = labels_for(features, data, {});
  TextPool codes;
  if (has_codes_that_look_alike(data)) {
    labels = data.labels;
    for (const char*& label : labels) label = codes.intern(std::string(label) + ' ').first;
  }
  FittedState fitted = Instance::fit(features, record, views_of(data, {data.rows, data.example_start}, labels));
  if (labels.empty()) return fitted;
  if (std::ranges::count(fitted.labels, disguised) > 0) std::erase(fitted.labels, unknown_label);
  for (std::string& label : fitted.labels) {
    if (label.ends_with(' ')) label.pop_back();
  }
  return fitted;
}

}  // namespace ssvm
