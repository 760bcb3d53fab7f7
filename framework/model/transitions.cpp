#include "model/transitions.hpp"

#include <ssvm/scheme.hpp>

namespace ssvm {

Matrix transitions_of(const Model& model) {
  Matrix weights = model.weights.constant;
  if (model.features.name != "chain" || model.fitted.state.empty()) return weights;
  const auto scheme = chunks::Scheme::parse(model.fitted.state);
  const std::vector<std::string>& labels = model.fitted.labels;
  const std::size_t states = weights.columns;
  const std::size_t hidden = states / labels.size();
  for (std::size_t from = 0; from < states; ++from) {
    for (std::size_t to = 0; to < states; ++to) {
      if (!scheme.allows(labels[from / hidden], labels[to / hidden])) weights(from, to) = forbidden;
    }
  }
  return weights;
}

}  // namespace ssvm
