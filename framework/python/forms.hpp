#pragma once

#include <string_view>

#include "readers/schema.hpp"

namespace ssvm::python {

/// What Python has given as an example's positions.
enum class Form : std::uint8_t {
  matrix,
  table,       // a data frame
  attributes,  // a dict or a set of features for each
  tokens,      // a word for each, or a word with its columns
  words_for_dependencies,
  words_for_brackets,
  letters,  // of two sequences to align
  objects   // which only a structure in Python reads
};

/// The form in which a model takes its examples from Python, wherever it was trained.
Form form_of(const Schema& schema);
/// The files from which the program reads examples for a model that was trained on this form.
std::string_view format_of_files_for(Form form);

}  // namespace ssvm::python
