// A kernel that a user has written may cost far more than training does. Its values among the training rows are then
// computed once, for half the matrix. A row is looked up by its entries, so every fit, fold and test finds them
// unasked.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "data/rows.hpp"
#include "scoring/vector.hpp"

namespace ssvm {

class ValueTable;

/// The tables of one kernel. Folds that are scaled on their own have other rows than the whole, and so a table each.
class ValueTables {
 public:
  using Compute = std::function<Matrix(std::span<const RowView> queries, std::span<const RowView> rows)>;

  /// Sees to it that a table has these rows, unless all the tables of the process would then pass the limit. Threads
  /// that ask at once share the work.
  void add(const Rows& rows, std::size_t limit_bytes, const Compute& compute);
  /// Fills the tile, if one table has all its rows.
  bool look_up(const ssvm_tile& tile) const;

 private:
  std::shared_ptr<ValueTable> table_for(const Rows& rows, std::size_t limit_bytes);

  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<ValueTable>> tables_;
};

/// Tables that last only while someone holds them.
class SharedTables {
 public:
  std::shared_ptr<ValueTables> hold();
  std::shared_ptr<ValueTables> if_held();

 private:
  std::mutex mutex_;
  std::weak_ptr<ValueTables> tables_;
};

}  // namespace ssvm
