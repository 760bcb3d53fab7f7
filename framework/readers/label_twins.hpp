#pragma once

#include "data/dataset.hpp"
#include "readers/schema.hpp"

namespace ssvm {

/// Refuses a training table in which a column is the label under another name, and warns of one that nearly is. The
/// data has the table's features and its labels.
void require_no_twin_of_label(Dataset& data, const Schema& schema);

}  // namespace ssvm
