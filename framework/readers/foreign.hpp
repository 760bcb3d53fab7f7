#pragma once

#include "readers/sample.hpp"
#include "readers/schema.hpp"

namespace ssvm {

/// Refuses a file of a known format that ssvm does not read, and says what to convert it to.
void refuse_foreign_format(std::string_view text, const Sample& sample, const Schema& asked);

}  // namespace ssvm
