#pragma once

#include <functional>

#include "readers/read.hpp"

namespace ssvm {

using TakePart = std::function<void(Dataset part, bool is_whole)>;

/// Reads a file for prediction, and hands over some examples at a time, so that memory does not grow with the file.
/// From standard input, which is "-", it hands over those that have arrived whenever it would have to wait for more.
/// What cannot be cut as it comes is handed over whole.
void read_in_parts(const std::string& path, Schema& schema, const TakePart& take);

}  // namespace ssvm
