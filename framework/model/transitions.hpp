#pragma once

#include "model/model.hpp"

namespace ssvm {

/// A chain's weights from state to state, with −∞ where its scheme of tags forbids the transition. For any other model,
/// the constant weights as they are.
Matrix transitions_of(const Model& model);

}  // namespace ssvm
