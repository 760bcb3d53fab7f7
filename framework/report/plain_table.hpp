#pragma once

#include <string>
#include <vector>

namespace ssvm {

/// Text in rows and columns, to be written in any format. Whatever it holds stays text there.
struct PlainTable {
  void add_column(std::string name, bool is_number) {
    header.push_back(std::move(name));
    is_numeric.push_back(is_number);
  }

  std::vector<std::string> header = {};
  std::vector<bool> is_numeric = {};
  std::vector<std::vector<std::string>> rows = {};
  std::vector<bool> is_starred = {};    // may be shorter than the rows
  std::vector<std::string> notes = {};  // below it, but for CSV
};

/// `format` is table, markdown, latex or csv. LaTeX needs no package.
std::string render(const PlainTable& table, const std::string& format);

/// Text as a CSV cell. What a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_cell(std::string_view text);

}  // namespace ssvm
