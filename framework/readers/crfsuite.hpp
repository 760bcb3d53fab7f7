#pragma once

#include "data/dataset.hpp"
#include "readers/text_file.hpp"

namespace ssvm {

/// Reads `LABEL <tab> NAME[:VALUE] <tab> ...` lines, with a blank line after each sequence. A feature's id is the hash
/// of its name, in which a backslash escapes a colon or itself.
Dataset read_crfsuite(TextFile& file);

}  // namespace ssvm
