#pragma once

#include "readers/text_table.hpp"

namespace ssvm {

/// Sees to it that no 1,200 is read as 1.2 unless the file shows that its comma is a decimal mark.
class DecimalMarks {
 public:
  explicit DecimalMarks(const TextTable& table) : table_(table), has_whole_(table.width()), doubts_(table.width()) {}

  /// A cell that `may_be_a_set`, as 1,2 is, proves nothing.
  void see(std::string_view cell, std::size_t column, std::size_t line, bool may_be_a_set = false);
  /// Adds the file's mark to those that are `known` to be decimal, or refuses.
  void settle(std::string& known) const;

 private:
  const TextTable& table_;
  std::vector<bool> has_whole_;
  std::vector<std::string> doubts_;  // the first in each column
  char mark_ = 0;
  bool is_proven_ = false;
};

}  // namespace ssvm
