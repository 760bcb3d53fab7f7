#pragma once

#include <functional>

#include "readers/read.hpp"

namespace ssvm {

/// Reads standard input for prediction, and hands over the examples that have arrived whenever it would have to wait
/// for more. What cannot be cut as it comes, such as an archive, is handed over whole.
void read_stream(Schema& schema, const std::function<void(Dataset)>& take);

}  // namespace ssvm
