#include "report/weights.hpp"

#include <algorithm>
#include <cmath>

#include "data/limits.hpp"
#include "model/heaviest.hpp"
#include "model/transitions.hpp"
#include "readers/names.hpp"
#include "support/error.hpp"

namespace ssvm {

namespace {

std::size_t hidden_states_of(const Model& model) {
  const bool has_option = std::ranges::count(model.features.options, "hidden", &OptionValue::name) > 0;
  const std::size_t labels = model.fitted.labels.size();
  return has_option && labels > 0 && model.weights.input.columns % labels == 0 ? model.weights.input.columns / labels
                                                                               : 1;
}

}  // namespace

PlainTable feature_table(const StoredModel& model, std::size_t count, bool is_rounded) {
  const Matrix& weights = model.weights.input;
  std::vector<std::string> labels = model.fitted.labels;
  if (model.weights.pairs) refuse("the model has weights for pairs of classes, and none for each class");
  if (model.weights.expansion) refuse("the model has a kernel, and so no weight for each feature");
  if (weights.columns == 1)
    labels = labels.size() == 2 ? std::vector{labels[1], labels[0]} : std::vector<std::string>{"higher", "lower"};
  if (const std::size_t hidden = hidden_states_of(model); hidden > 1) {
    labels.clear();
    for (std::size_t c = 0; c < weights.columns; ++c)
      labels.push_back(fmt::format("{} #{}", model.fitted.labels.at(c / hidden), c % hidden + 1));
  }
  const bool has_plain_ids = model.schema.format == "svmlight";
  FeatureNames names = feature_names(model.schema);
  names.insert(model.feature_names.begin(), model.feature_names.end());
  if (weights.columns == 0 || (weights.columns > 1 && weights.columns != labels.size()))
    refuse("the model has no weight for each label and feature");
  if (std::ranges::count(weights.values, 0) == std::ssize(weights.values)) refuse("no feature has a weight");
  if (names.empty() && !has_plain_ids)
    refuse(
        "the model does not hold its features' names; those of a parser's arcs and of a grammar are only numbers, and "
        "a model of tokens has them once it is trained again");
  PlainTable table{{"label", "feature", "weight"}, {false, false, true}};
  if (has_hashed_features(model.schema) && count > limits::named_features) {
    count = limits::named_features;
    table.notes.push_back(fmt::format("The model names {} features of each label.", count));
  }
  const std::vector<Subset> heaviest = heaviest_features(weights, count);
  for (std::size_t label = 0; label < heaviest.size(); ++label) {
    for (const std::size_t row : heaviest[label]) {
      const std::uint64_t id = model.encoding.feature_ids[row];
      const double weight = weights(row, weights.columns == 1 ? 0 : label);
      table.rows.push_back({labels[label], names.contains(id) ? names.at(id) : std::to_string(id),
                            is_rounded ? fmt::format("{:.4f}", weight) : to_text(weight)});
    }
  }
  return table;
}

std::vector<HeatMap> transition_map(const StoredModel& model, const std::string& caption) {
  constexpr std::size_t most_labels = 30;
  const Matrix weights = transitions_of(model);
  const std::vector<std::string>& labels = model.fitted.labels;
  if (model.block_names[SSVM_CONSTANT] != "transition" || weights.rows != labels.size() ||
      weights.columns != labels.size() || labels.size() > most_labels)
    return {};
  const auto [least, most] = std::ranges::minmax(model.weights.constant.values);
  if (least == most) return {};
  const int decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(2 * std::max(most, -least)))), 0, 12);
  HeatMap map{caption + ": the weights of transitions, the highest darkest", "from \\ to", labels, labels};
  for (std::size_t from = 0; from < weights.rows; ++from) {
    auto& row = map.cells.emplace_back();
    for (std::size_t to = 0; to < weights.columns; ++to) {
      const double weight = weights(from, to);
      const std::string text = std::isinf(weight) ? "never" : fmt::format("{:.{}f}", weight, decimals);
      row.push_back({text, std::max(weight - least, 0.0) / (most - least)});
    }
  }
  return {map};
}

}  // namespace ssvm
