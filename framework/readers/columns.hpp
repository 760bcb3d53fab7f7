// Files with a token on each line and a blank line after each sentence.
#pragma once

#include "readers/read.hpp"
#include "readers/text_file.hpp"

namespace ssvm {

/// Columns separated by spaces or tabs, one of them the label. The others are the text, and rows come from the
/// schema's template.
Dataset read_conll(TextFile& file, Schema& schema, Purpose purpose);

}  // namespace ssvm
