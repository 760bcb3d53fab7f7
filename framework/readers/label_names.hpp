#pragma once

#include "data/dataset.hpp"
#include "readers/schema.hpp"

namespace ssvm {

/// Gives labels that are whole numbers the schema's names for them. In a sequence, −100 becomes the unknown label, as
/// which PyTorch and Hugging Face use it.
void name_labels(Dataset& data, const Schema& schema);

}  // namespace ssvm
