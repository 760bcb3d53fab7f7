#pragma once

#include "readers/schema.hpp"
#include "readers/text_file.hpp"

namespace ssvm {

/// Separated by spaces.
inline constexpr const char* format_choices = "auto svmlight csv arff conll conllu crfsuite fasta brackets records";

/// The format that the start of a file proves, or that the keys in `asked` imply. Refuses a file that shows none, or
/// two.
std::string guess_format(TextFile& file, const Schema& asked);

}  // namespace ssvm
