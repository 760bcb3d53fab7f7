#include "model/data_kind.hpp"

#include <algorithm>
#include <cmath>
#include <ssvm/labels.hpp>

namespace ssvm {

LabelSurvey::LabelSurvey(const Dataset& data) {
  Labels labels;
  for (std::size_t line = 0; line < data.lines(); ++line) {
    if (labels.size() <= few && *data.labels[line] != '\0')
      labels.add(data.labels_are_codes ? std::string(data.labels[line]) + ' ' : data.labels[line]);
    const double target = data.targets[line];
    if (!std::isnan(target)) ++numbers;
    if (std::abs(target - std::round(target)) > 0) ++fractions;
  }
  distinct = labels.size();
}

unsigned kind_of(const Dataset& data) {
  if (data.kind != 0 && data.kind != SSVM_CLASSES) return data.kind;
  if (data.grouped) return data.edge_start.empty() ? SSVM_SEQUENCES : SSVM_GRAPHS;
  const LabelSurvey labels(data);
  if (data.kind != SSVM_CLASSES) {
    // A few words among fractions are faults, which the plugin reports by line.
    if (labels.fractions > 0 && 2 * labels.numbers > data.lines() && labels.distinct > 2) return SSVM_NUMBERS;
    const auto is_list = [](std::string_view label) { return label.find(',') != std::string_view::npos; };
    if (std::ranges::any_of(data.labels, is_list)) return SSVM_LABEL_SETS;
  }
  return labels.distinct == 2 ? SSVM_TWO_CLASSES : SSVM_CLASSES;
}

}  // namespace ssvm
