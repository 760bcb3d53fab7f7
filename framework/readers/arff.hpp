#pragma once

#include "readers/text_table.hpp"

namespace ssvm {

/// Whether the text opens with @relation, after any comments.
bool is_arff(std::string_view text);

/// Weka's format, dense or sparse, with its rows' weights. The text must outlive the table.
TextTable arff_table(std::string_view text, const std::string& source, const Schema& schema);

}  // namespace ssvm
