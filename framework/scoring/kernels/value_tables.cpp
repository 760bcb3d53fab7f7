#include "scoring/kernels/value_tables.hpp"

#include <atomic>
#include <cmath>
#include <deque>
#include <map>
#include <optional>
#include <unordered_map>

#include "support/parallel.hpp"

namespace ssvm {
namespace {

std::atomic<std::size_t> bytes_in_tables = 0;

bool have_equal_entries(RowView sparse, RowView row) {
  std::size_t at = 0;
  for (std::size_t k = 0; k < row.size; ++k) {
    if (row.value[k] == 0) continue;
    if (at == sparse.size || sparse.column[at] != row.column[k] || sparse.value[at] != row.value[k]) return false;
    ++at;
  }
  return at == sparse.size;
}

}  // namespace

/// The lower triangle of a matrix, made in fixed blocks, so that its bits depend on no thread. The squares on the
/// diagonal are whole, which leaves the test of symmetry some pairs in both orders. The rows are in the order of their
/// hashes, so those pairs are a random sample.
class ValueTable {
 public:
  static std::size_t bytes_for(std::size_t rows) { return rows * (rows + band_rows) / 2 * sizeof(double); }

  explicit ValueTable(const Rows& rows) {
    std::map<std::uint64_t, RowView> by_hash;
    for (std::size_t r = 0; r < rows.count(); ++r) by_hash.emplace(hash_of(rows[r]), rows[r]);
    for (const auto& [key, row] : by_hash) {
      places_.emplace(key, rows_.count());
      rows_.append(row);
    }
    for (std::size_t r = 0; r < rows_.count(); ++r) {
      views_.push_back(rows_[r]);
      starts_.push_back(starts_.back() + end_of_band(r));
    }
    for (std::size_t first = 0; first < rows_.count(); first += band_rows) {
      for (std::size_t column = 0; column < end_of_band(first); column += block_columns)
        blocks_.emplace_back(first, column);
    }
    values_.resize(starts_.back());
    bytes_in_tables += values_.size() * sizeof(double);
  }
  ~ValueTable() { bytes_in_tables -= values_.size() * sizeof(double); }
  ValueTable(const ValueTable&) = delete;
  ValueTable& operator=(const ValueTable&) = delete;

  std::optional<std::size_t> place_of(RowView row) const {
    const auto found = places_.find(hash_of(row));
    if (found == places_.end() || !have_equal_entries(views_[found->second], row)) return std::nullopt;
    return found->second;
  }

  /// It first takes the blocks that no other thread is at, and then waits for the rest.
  void complete(const ValueTables::Compute& compute) {
    if (is_complete_) return;
    parallel_ranges(blocks_.size(), 1, [&](std::size_t begin, std::size_t end) {
      for (std::size_t b = begin; b < end; ++b) {
        if (const std::unique_lock lock(blocks_[b].mutex, std::try_to_lock); lock) fill(blocks_[b], compute);
      }
    });
    for (Block& block : blocks_) {
      const std::scoped_lock lock(block.mutex);
      fill(block, compute);
    }
    is_symmetric_ = are_squares_symmetric();
    is_complete_ = true;
  }

  bool look_up(const ssvm_tile& tile) const {
    if (!is_symmetric_) return false;
    std::vector<std::size_t> places;  // of the queries, and then of the rows
    places.reserve(tile.query_count + tile.row_count);
    for (const auto side : {std::span(tile.queries, tile.query_count), std::span(tile.rows, tile.row_count)}) {
      for (const RowView row : side) {
        const std::optional<std::size_t> place = place_of(row);
        if (!place) return false;
        places.push_back(*place);
      }
    }
    for (std::size_t q = 0; q < tile.query_count; ++q) {
      for (std::size_t j = 0; j < tile.row_count; ++j) tile.values[q][j] = at(places[q], places[tile.query_count + j]);
    }
    return true;
  }

 private:
  static constexpr std::size_t band_rows = 16;
  static constexpr std::size_t block_columns = 256;

  struct Block {
    Block(std::size_t row, std::size_t column) : first_row(row), first_column(column) {}

    std::size_t first_row, first_column;
    std::mutex mutex;
    bool is_filled = false;
  };

  std::size_t end_of_band(std::size_t row) const { return std::min((row / band_rows + 1) * band_rows, rows_.count()); }

  double at(std::size_t i, std::size_t j) const {
    return j / band_rows <= i / band_rows ? values_[starts_[i] + j] : values_[starts_[j] + i];
  }

  bool are_squares_symmetric() const {
    constexpr double rounding = 1e-6;
    for (std::size_t i = 0; i < views_.size(); ++i) {
      for (std::size_t j = i - i % band_rows; j < i; ++j) {
        const double size = std::abs(at(i, j)) + std::sqrt(std::abs(at(i, i) * at(j, j)));
        if (std::abs(at(i, j) - at(j, i)) > rounding * size) return false;
      }
    }
    return true;
  }

  void fill(Block& block, const ValueTables::Compute& compute) {
    if (block.is_filled) return;
    const std::size_t end = end_of_band(block.first_row);
    const std::span queries = std::span(views_).subspan(block.first_row, end - block.first_row);
    const std::span rows =
        std::span(views_).subspan(block.first_column, std::min(block_columns, end - block.first_column));
    const Matrix values = compute(queries, rows);
    for (std::size_t q = 0; q < queries.size(); ++q)
      std::copy_n(&values(q, 0), rows.size(), &values_[starts_[block.first_row + q] + block.first_column]);
    block.is_filled = true;
  }

  SparseRows rows_;
  std::vector<RowView> views_;
  std::unordered_map<std::uint64_t, std::size_t> places_;  // by hash
  std::vector<std::size_t> starts_{0};                     // of each row's values
  Vector values_;
  std::deque<Block> blocks_;
  std::atomic<bool> is_complete_ = false;
  std::atomic<bool> is_symmetric_ = false;  // as far as it shows; if not, it is of no use
};

std::shared_ptr<ValueTable> ValueTables::table_for(const Rows& rows, std::size_t limit_bytes) {
  const std::scoped_lock lock(mutex_);
  for (const std::shared_ptr<ValueTable>& table : tables_) {
    std::size_t known = 0;
    while (known < rows.count() && table->place_of(rows[known])) ++known;
    if (known == rows.count()) return table;
  }
  if (bytes_in_tables + ValueTable::bytes_for(rows.count()) > limit_bytes) return nullptr;
  return tables_.emplace_back(std::make_shared<ValueTable>(rows));
}

void ValueTables::add(const Rows& rows, std::size_t limit_bytes, const Compute& compute) {
  if (const std::shared_ptr<ValueTable> table = table_for(rows, limit_bytes)) table->complete(compute);
}

bool ValueTables::look_up(const ssvm_tile& tile) const {
  std::unique_lock lock(mutex_);
  const std::vector<std::shared_ptr<ValueTable>> tables = tables_;
  lock.unlock();
  return std::ranges::any_of(tables, [&](const auto& table) { return table->look_up(tile); });
}

std::shared_ptr<ValueTables> SharedTables::hold() {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<ValueTables> tables = tables_.lock();
  if (tables == nullptr) tables_ = tables = std::make_shared<ValueTables>();
  return tables;
}

std::shared_ptr<ValueTables> SharedTables::if_held() {
  const std::scoped_lock lock(mutex_);
  return tables_.lock();
}

}  // namespace ssvm
