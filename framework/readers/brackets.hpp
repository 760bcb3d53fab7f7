#pragma once

#include "readers/read.hpp"
#include "readers/text_file.hpp"

namespace ssvm {

/// Trees in Penn brackets, without their function tags and traces. A word is a line: its text is the word and its tag,
/// and its label the brackets around it, as in "(S(NP*" or "*))". For prediction, a file may hold only tagged words.
Dataset read_brackets(TextFile& file, Purpose purpose);

}  // namespace ssvm
