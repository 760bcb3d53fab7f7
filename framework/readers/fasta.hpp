#pragma once

#include "readers/schema.hpp"

namespace ssvm {

/// A sequence as the schema's alphabet has it, with - for each gap.
std::string in_alphabet(std::string letters, const Schema& schema);

}  // namespace ssvm
