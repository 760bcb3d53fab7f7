#pragma once

#include <unordered_map>

#include "readers/text_table.hpp"

namespace ssvm {

/// Finds a table's columns by name, in any case if the exact one is not there.
class ColumnIndex {
 public:
  static constexpr std::size_t absent = SIZE_MAX;

  /// Refuses two columns of one name.
  explicit ColumnIndex(const TextTable& table);

  std::size_t find(const std::string& name) const;
  /// The column that a key gives by name or by number.
  std::size_t require(const std::string& name, const char* key) const;

 private:
  const TextTable& table_;
  std::unordered_map<std::string, std::size_t> exact_, folded_;
};

/// Decides from the training table which column is the label, which give features, and of what kind. Returns what
/// the user should know of that.
Notes settle_columns(const TextTable& table, Schema& schema);

}  // namespace ssvm
