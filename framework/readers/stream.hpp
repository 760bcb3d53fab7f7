#pragma once

#include <functional>

#include "readers/read.hpp"

namespace ssvm {

/// Reads standard input for prediction, and hands over the examples that have arrived whenever it would have to wait
/// for more. What cannot be cut as it comes, such as an archive, is handed over whole.
void read_stream(Schema& schema, const std::function<void(Dataset)>& take);

/// The length of the front of `text` that is known to hold only whole examples.
std::size_t whole_examples_in(std::string_view text, const Schema& schema);

}  // namespace ssvm
