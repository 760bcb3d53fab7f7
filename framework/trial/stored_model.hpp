#pragma once

#include "store/model.hpp"
#include "trial/trial.hpp"

namespace ssvm {

/// The model with what it must know of its training input. Under an L1 term, it loses the features that it does not
/// use.
StoredModel model_to_store(Model model, const Trial& trial);

}  // namespace ssvm
