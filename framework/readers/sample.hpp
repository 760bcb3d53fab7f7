#pragma once

#include <vector>

#include "readers/text_file.hpp"

namespace ssvm {

/// The first lines of a file, without its comments. They point into the file's preview.
struct Sample {
  using Cells = std::vector<std::string>;

  explicit Sample(TextFile& file);

  bool most_lines_hold(const char* characters) const;
  [[noreturn]] void refuse_both(const char* first, const char* second, const char* doubt) const;

  std::string where;
  std::vector<std::string_view> lines;
  std::vector<Cells> rows;          // the lines, cut at tabs if most have any, and else at spaces
  std::vector<std::size_t> breaks;  // the lines that follow a blank one, but for the first
  bool has_tabs = false;
};

/// Whether the line is CoNLL-2003's mark for the start of a document.
inline bool is_document_mark(std::string_view line) { return line.starts_with("-DOCSTART-"); }

}  // namespace ssvm
