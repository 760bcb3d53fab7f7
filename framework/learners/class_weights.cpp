#include "learners/class_weights.hpp"

#include <algorithm>
#include <numeric>
#include <ssvm/labels.hpp>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

bool has_label_for_each_line(const Case& task, std::size_t states) {
  return (task.parts == 1 || task.parts == task.example.lines) && task.states == states;
}

std::size_t index_of(const std::string& label, const Labels& labels) {
  if (labels.find(label) != SSVM_UNSEEN) return labels.find(label);
  refuse("`class_weight` names {}, which is no class; did you mean {}?", cite(label),
         cite(nearest(label, labels.names())));
}

/// Each label is balanced as two classes are. A weight that is named is that of the examples that have the label.
std::vector<double> factors_of_labels(const ClassWeights& weights, const Labels& labels, const Examples& examples,
                                      const Subset& chosen) {
  std::vector<double> totals(2 * labels.size());
  for (const std::size_t e : chosen) {
    for (std::size_t label = 0; label < labels.size(); ++label)
      totals[2 * label + examples[e].truth[label]] += examples.data().weight(e);
  }
  std::vector<double> result(totals.size(), 1);
  for (std::size_t k = 0; weights.is_balanced && k < totals.size(); k += 2) {
    if (totals[k] == 0 || totals[k + 1] == 0) continue;
    for (const std::size_t side : {k, k + 1}) result[side] = (totals[k] + totals[k + 1]) / (2 * totals[side]);
  }
  for (const auto& [label, weight] : weights.by_label) result[2 * index_of(label, labels) + 1] = weight;
  return result;
}

}  // namespace

ClassWeights ClassWeights::parse(const std::string& text) {
  ClassWeights weights{lower_case(text) == "balanced", {}};
  if (weights.is_balanced || lower_case(text) == "none") return weights;
  for (const std::string& pair : split(text, ',')) {
    const std::size_t colon = pair.rfind(':');
    if (colon == std::string::npos)
      refuse("`class_weight` is {}, but must be none, balanced or \"LABEL:WEIGHT, ...\"", cite(text));
    const double weight = to_number(trim(pair.substr(colon + 1))).value_or(-1);
    if (weight < 0) refuse("in `class_weight`, the weight of {} is not a finite number from 0 up", cite(pair));
    if (!weights.by_label.emplace(trim(pair.substr(0, colon)), weight).second)
      refuse("in `class_weight`, the label of {} is given twice", cite(pair));
  }
  return weights;
}

std::string ClassWeights::text() const {
  if (by_label.empty()) return is_balanced ? "balanced" : "none";
  std::vector<std::string> pairs;
  pairs.reserve(by_label.size());
  for (const auto& [label, weight] : by_label) pairs.push_back(fmt::format("{}:{}", label, weight));
  return join(pairs);
}

void ClassWeights::keep_only(const std::vector<std::string>& names) {
  const Labels labels = Labels::of_distinct(names);
  std::erase_if(by_label, [&](const auto& entry) { return labels.find(entry.first) == SSVM_UNSEEN; });
}

std::vector<double> ClassWeights::factors(const FittedState& fitted, const Examples& examples,
                                          const Subset& chosen) const {
  const Labels labels = Labels::of_distinct(fitted.labels);
  if (weighs_labels(fitted, examples)) return factors_of_labels(*this, labels, examples, chosen);
  std::vector<double> totals(fitted.labels.size());
  for (const std::size_t e : chosen) {
    const Case task(examples[e]);
    if (!has_label_for_each_line(task, totals.size() * examples.hidden_states(e)))
      refuse("`class_weight` needs examples that have one class for each line; give others a weight or a cost matrix");
    for (const std::int32_t label : task.truth) {
      if (label != SSVM_UNKNOWN) totals[label] += examples.data().weight(e);
    }
  }
  std::vector<double> result(totals.size(), 1);
  const auto classes = static_cast<double>(totals.size() - std::ranges::count(totals, 0));
  const double fair_share = std::reduce(totals.begin(), totals.end()) / classes;
  if (is_balanced) {
    for (std::size_t k = 0; k < totals.size(); ++k) result[k] = totals[k] > 0 ? fair_share / totals[k] : 0;
  }
  for (const auto& [label, weight] : by_label) result[index_of(label, labels)] = weight;
  if (std::inner_product(totals.begin(), totals.end(), result.begin(), 0.0) == 0)
    refuse("`class_weight` gives every example the weight 0");
  return result;
}

bool weighs_labels(const FittedState& fitted, const Examples& examples) {
  return std::ranges::all_of(examples.data().all(), [&](std::size_t e) {
    const Case task(examples[e]);
    return task.example.lines == 1 && task.parts == fitted.labels.size() && task.states == 2;
  });
}

bool weighs_lines(const FittedState& fitted, const Examples& examples) {
  return !weighs_labels(fitted, examples) &&
         std::ranges::any_of(examples.data().all(), [&](std::size_t e) { return examples[e].shape.parts > 1; });
}

std::vector<double> ClassWeights::of_lines(const FittedState& fitted, const Examples& examples,
                                           const Subset& chosen) const {
  const Dataset& data = examples.data();
  std::vector<double> weights = data.line_weights;
  if (empty() || !weighs_lines(fitted, examples)) return weights;
  weights.resize(data.lines(), 1);
  const std::vector<double> of_class = factors(fitted, examples, chosen);
  for (const std::size_t e : chosen) {
    const ConstOutput truth = Case(examples[e]).truth;
    for (std::size_t line = 0; line < truth.size(); ++line) {
      if (truth[line] != SSVM_UNKNOWN) weights[data.example_start[e] + line] *= of_class[truth[line]];
    }
  }
  return weights;
}

}  // namespace ssvm
