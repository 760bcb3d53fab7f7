#pragma once

#include "readers/read.hpp"
#include "readers/text_table.hpp"

namespace ssvm {

/// One line per row. A numeric column is one feature, which is NaN where its cell is missing; a text
/// column is one feature for each of its values. Feature ids count from 1, in the training file's order.
Dataset read_table(const TextTable& table, Schema& schema, Purpose purpose);

}  // namespace ssvm
