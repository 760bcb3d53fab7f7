#pragma once

#include "data/dataset.hpp"
#include "readers/schema.hpp"

namespace ssvm {

/// Tells the data which label is unknown, and gives whole numbers the schema's names for them.
/// In a sequence, −100 becomes the unknown label, as
/// which PyTorch and Hugging Face use it.
void apply_label_rules(Dataset& data, const Schema& schema);

}  // namespace ssvm
