#include "data/rows.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <numeric>

#include "support/error.hpp"
#include "support/hash.hpp"

namespace ssvm {

std::uint64_t hash_of(RowView row) {
  thread_local std::vector<double> entries;
  entries.resize(2 * row.size);
  double* end = entries.data();
  for (std::size_t k = 0; k < row.size; ++k) {
    end[0] = row.column[k];
    end[1] = row.value[k];
    end += row.value[k] != 0 ? 2 : 0;
  }
  return hash({reinterpret_cast<const char*>(entries.data()), reinterpret_cast<const char*>(end)});
}

std::vector<std::uint64_t> consecutive_ids(std::size_t count, std::uint64_t first) {
  std::vector<std::uint64_t> ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

Rows::Rows(SparseRows rows, std::vector<std::uint64_t> ids)
    : kept_(std::make_shared<Kept>(Kept{std::move(rows), std::move(ids)})),
      ids_(&kept_->ids),
      start_(kept_->arrays.start),
      column_(kept_->arrays.column.data()),
      value_(kept_->arrays.value.data()) {}

Rows Rows::dense_runs(const double* values, std::size_t count, std::vector<std::uint64_t> ids, std::size_t longest) {
  const std::size_t width = ids.size();
  SparseRows pattern;
  for (std::size_t r = 1; r <= count; ++r) pattern.start.push_back(r * width);
  for (std::size_t k = 0; k < longest * width; ++k) pattern.column.push_back(k % width);
  Rows rows(std::move(pattern), std::move(ids));
  rows.value_ = values;
  rows.is_dense_ = true;
  return rows;
}

Rows Rows::dense(std::span<const double> by_rows, std::size_t width, std::uint64_t first_id) {
  if (width == 0 || by_rows.size() % width != 0) refuse("{} values do not make rows of {}", by_rows.size(), width);
  return dense_runs(by_rows.data(), by_rows.size() / width, consecutive_ids(width, first_id), 1);
}

Rows Rows::sparse(std::span<const std::size_t> start, std::span<const std::uint32_t> column,
                  std::span<const double> value, std::size_t width, std::uint64_t first_id) {
  if (start.empty() || start.front() != 0 || !std::ranges::is_sorted(start) || start.back() != column.size() ||
      column.size() != value.size()) {
    refuse("the three arrays of the sparse rows do not agree");
  }
  for (std::size_t r = 0; r + 1 < start.size(); ++r) {
    const auto own = column.subspan(start[r], start[r + 1] - start[r]);
    if (std::ranges::adjacent_find(own, std::greater_equal()) != own.end() || (!own.empty() && own.back() >= width)) {
      refuse("the columns of row {} must ascend, and stay below {}", r, width);
    }
  }
  Rows rows({}, consecutive_ids(width, first_id));
  rows.start_ = start;
  rows.column_ = column.data();
  rows.value_ = value.data();
  return rows;
}

Rows Rows::for_runs_of(std::size_t longest) const {
  return is_dense_ ? dense_runs(value_, count(), ids(), longest) : *this;
}

ssvm_rows Rows::run(std::size_t first, std::size_t count) const {
  if (!is_dense_) return {count, width(), &start_[first], column_, value_};
  assert(count * width() <= kept_->arrays.column.size());
  return {count, width(), start_.data(), column_, value_ + start_[first]};
}

Rows Rows::only(std::span<const std::size_t> chosen) const {
  SparseRows copy;
  std::size_t entries = 0;
  for (const std::size_t r : chosen) entries += (*this)[r].size;
  copy.column.reserve(entries);
  copy.value.reserve(entries);
  for (const std::size_t r : chosen) {
    const RowView row = (*this)[r];
    copy.column.insert(copy.column.end(), row.column, row.column + row.size);
    copy.value.insert(copy.value.end(), row.value, row.value + row.size);
    copy.end_row();
  }
  std::vector<bool> is_used(width());
  for (const std::uint32_t column : copy.column) is_used[column] = true;
  std::vector<std::uint64_t> used_ids;
  std::vector<std::uint32_t> moved_to(width());
  for (std::size_t column = 0; column < width(); ++column) {
    moved_to[column] = static_cast<std::uint32_t>(used_ids.size());
    if (is_used[column]) used_ids.push_back(ids()[column]);
  }
  for (std::uint32_t& column : copy.column) column = moved_to[column];
  return {std::move(copy), std::move(used_ids)};
}

Rows Rows::aligned_to(const std::vector<std::uint64_t>& wanted) const {
  if (ids() == wanted) return *this;
  constexpr std::size_t absent = SIZE_MAX;
  std::vector<std::size_t> target;
  target.reserve(width());
  auto found = wanted.begin();
  for (const std::uint64_t id : ids()) {
    found = std::lower_bound(found, wanted.end(), id);
    target.push_back(found != wanted.end() && *found == id ? found - wanted.begin() : absent);
  }
  SparseRows result;
  result.column.reserve(values().size());
  result.value.reserve(values().size());
  for (std::size_t r = 0; r < count(); ++r) {
    const RowView row = (*this)[r];
    for (std::size_t k = 0; k < row.size; ++k) {
      if (target[row.column[k]] != absent) result.add(target[row.column[k]], row.value[k]);
    }
    result.end_row();
  }
  Rows aligned(std::move(result), {});
  aligned.ids_ = &wanted;
  return aligned;
}

Rows Rows::outside(const std::vector<std::uint64_t>& wanted) const {
  constexpr std::size_t absent = SIZE_MAX;
  std::vector<std::uint64_t> others;
  std::vector<std::size_t> target(width(), absent);
  for (std::size_t column = 0; column < width(); ++column) {
    if (std::ranges::binary_search(wanted, ids()[column])) continue;
    target[column] = others.size();
    others.push_back(ids()[column]);
  }
  SparseRows result;
  for (std::size_t r = 0; r < count(); ++r) {
    const RowView row = (*this)[r];
    for (std::size_t k = 0; k < row.size; ++k) {
      if (target[row.column[k]] != absent && !std::isnan(row.value[k])) result.add(target[row.column[k]], row.value[k]);
    }
    result.end_row();
  }
  return {std::move(result), std::move(others)};
}

std::uint32_t& RowCollector::slot_of(std::uint64_t id) {
  // Fibonacci hashing: consecutive ids spread evenly over the top bits.
  std::size_t at = (id * 0x9E3779B97F4A7C15U) >> (std::countl_zero(slots_.size()) + 1U);
  while (slots_[at] != 0 && ids_[slots_[at] - 1] != id) at = (at + 1) & (slots_.size() - 1);
  return slots_[at];
}

std::uint32_t RowCollector::column_of(std::uint64_t id) {
  std::uint32_t& slot = slot_of(id);
  if (slot != 0) return slot - 1;
  ids_.push_back(id);
  const auto known = static_cast<std::uint32_t>(ids_.size());
  slot = known;
  if (2 * ids_.size() > slots_.size()) {
    slots_.assign(2 * slots_.size(), 0);
    for (std::uint32_t column = 0; column < known; ++column) slot_of(ids_[column]) = column + 1;
  }
  return known - 1;
}

void RowCollector::add_sorted(std::span<const Feature> row) {
  for (const Feature& feature : row) rows_.add(column_of(feature.id), feature.value);
  rows_.end_row();
}

void RowCollector::add_row_of(const Rows& rows, std::size_t r) {
  const RowView row = rows[r];
  for (std::size_t k = 0; k < row.size; ++k) rows_.add(column_of(rows.ids()[row.column[k]]), row.value[k]);
  rows_.end_row();
}

void RowCollector::add(std::span<Feature> row) {
  if (!std::ranges::is_sorted(row, {}, &Feature::id)) std::ranges::sort(row, {}, &Feature::id);
  std::size_t kept = 0;
  for (const Feature& feature : row) {
    if (kept > 0 && row[kept - 1].id == feature.id) {
      row[kept - 1].value += feature.value;
    } else {
      row[kept++] = feature;
    }
  }
  add_sorted(row.first(kept));
}

Rows RowCollector::finish() && {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> order;
  order.reserve(ids_.size());
  for (const std::uint64_t id : ids_) order.emplace_back(id, order.size());
  std::ranges::sort(order);
  std::vector<std::uint32_t> rank(order.size());
  for (std::uint32_t position = 0; position < order.size(); ++position) {
    ids_[position] = order[position].first;
    rank[order[position].second] = position;
  }
  for (std::uint32_t& column : rows_.column) column = rank[column];
  return {std::move(rows_), std::move(ids_)};
}

}  // namespace ssvm
