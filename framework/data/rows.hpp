#pragma once

#include <ssvm/abi.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace ssvm {

using RowView = ssvm_row;

/// A compressed sparse row matrix that can grow. Columns ascend within a row.
struct SparseRows {
  std::size_t count() const { return start.size() - 1; }
  RowView operator[](std::size_t r) const {
    return {column.data() + start[r], value.data() + start[r], start[r + 1] - start[r]};
  }

  /// Adds an entry to the row being built, unless it is zero.
  void add(std::size_t at, double entry) {
    if (entry == 0) return;
    column.push_back(static_cast<std::uint32_t>(at));
    value.push_back(entry);
  }
  void end_row() { start.push_back(column.size()); }

  void append(RowView row) {
    for (std::size_t k = 0; k < row.size; ++k) add(row.column[k], row.value[k]);
    end_row();
  }

  std::size_t width = 0;
  std::vector<std::size_t> start{0};
  std::vector<std::uint32_t> column;
  std::vector<double> value;
};

/// Of the entries that are not zero.
std::uint64_t hash_of(RowView row);

std::vector<std::uint64_t> consecutive_ids(std::size_t count, std::uint64_t first);

/// A view of dense or sparse rows, cheap to copy. Column j holds the feature that a file or a plugin calls ids()[j],
/// and NaN is a missing value.
class Rows {
 public:
  Rows() : Rows({}, {}) {}
  /// Keeps the rows. Ids ascend.
  Rows(SparseRows rows, std::vector<std::uint64_t> ids);
  /// With no features.
  static Rows empty(std::size_t count) { return {{.start = std::vector<std::size_t>(count + 1)}, {}}; }
  /// These borrow the caller's arrays, which must outlive all that is made of them but a model.
  static Rows dense(std::span<const double> by_rows, std::size_t width, std::uint64_t first_id = 1);
  static Rows sparse(std::span<const std::size_t> start, std::span<const std::uint32_t> column,
                     std::span<const double> value, std::size_t width, std::uint64_t first_id = 1);

  std::size_t count() const { return start_.size() - 1; }
  std::size_t width() const { return ids_->size(); }
  const std::vector<std::uint64_t>& ids() const { return *ids_; }
  /// Those of all rows, one after another.
  std::span<const double> values() const { return {value_, start_.back()}; }
  RowView operator[](std::size_t r) const {
    return {column_ + (is_dense_ ? 0 : start_[r]), value_ + start_[r], start_[r + 1] - start_[r]};
  }

  /// The same rows, ready for run() to give up to `longest` at a time.
  Rows for_runs_of(std::size_t longest) const;
  /// Some adjacent rows, as plugins see them.
  ssvm_rows run(std::size_t first, std::size_t count) const;
  /// A copy of some rows, with only the columns in which they have an entry.
  Rows only(std::span<const std::size_t> chosen) const;
  /// The same rows over other columns. Features that `wanted` lacks are left out, and it must outlive the result.
  Rows aligned_to(const std::vector<std::uint64_t>& wanted) const;
  /// The features that that leaves out, but for their missing values.
  Rows outside(const std::vector<std::uint64_t>& wanted) const;

 private:
  struct Kept {
    SparseRows arrays;  // those that are not borrowed
    std::vector<std::uint64_t> ids;
  };

  static Rows dense_runs(const double* values, std::size_t count, std::vector<std::uint64_t> ids, std::size_t longest);

  std::shared_ptr<const Kept> kept_;
  const std::vector<std::uint64_t>* ids_;
  std::span<const std::size_t> start_;
  const std::uint32_t* column_;
  const double* value_;
  bool is_dense_ = false;  // then all runs share the columns of the first
};

struct Feature {
  std::uint64_t id;
  double value;
};

/// Builds Rows in memory that follows the features used, however large their ids.
class RowCollector {
 public:
  /// Ids must ascend.
  void add_sorted(std::span<const Feature> row);
  /// Sorts the row and adds up repeated ids.
  void add(std::span<Feature> row);
  void add_row_of(const Rows& rows, std::size_t r);
  std::size_t count() const { return rows_.count(); }
  Rows finish() &&;

 private:
  std::uint32_t& slot_of(std::uint64_t id);
  std::uint32_t column_of(std::uint64_t id);

  SparseRows rows_;
  std::vector<std::uint64_t> ids_;  // of its columns: in order of first sight, until finish()
  // Open addressing over ids_: column + 1, or 0 for a free slot.
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(1024);
};

}  // namespace ssvm
