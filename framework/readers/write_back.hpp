#pragma once

#include "data/dataset.hpp"
#include "readers/schema.hpp"

namespace ssvm {

/// A prediction for each of the data's lines, as the users of its format expect them: in a column file as a new last
/// column, in CoNLL-U as HEAD, as trees or records where those were read, and else a line each.
std::string with_predictions(const Dataset& data, const Schema& schema, std::span<const std::string> predicted);

}  // namespace ssvm
