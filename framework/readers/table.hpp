#pragma once

#include "readers/read.hpp"
#include "readers/text_table.hpp"

namespace ssvm {

/// One line per row. A column of numbers or dates is one feature, which is NaN where its cell is missing; a column of
/// categories is one feature for each of its values.
Dataset read_table(const TextTable& table, Schema& schema, Purpose purpose);

}  // namespace ssvm
