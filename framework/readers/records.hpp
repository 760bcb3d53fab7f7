// Formats whose examples are text for a features plugin to work on. Their lines have no rows.
#pragma once

#include "readers/read.hpp"
#include "readers/text_file.hpp"

namespace ssvm {

/// Blank lines end the examples. Each line is both the label and the one field of text.
Dataset read_records(TextFile& file);

/// Two records are an example. A record is a line: its text is the header and the letters, and its label the letters
/// with their gaps.
Dataset read_fasta(TextFile& file, Purpose purpose);

}  // namespace ssvm
