#include "scoring/linear_blocks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "scoring/kernels/kernel_basis.hpp"

namespace ssvm {
namespace {

Matrix copy_of(const double* values, std::size_t rows, std::size_t columns) {
  Matrix matrix(rows, columns);
  std::copy_n(values, matrix.values.size(), matrix.values.begin());
  return matrix;
}

/// Merging pays only where the weights would not stay in the cache, and there are more of them than of the rows'
/// entries.
bool has_bulky_weights(const Rows& rows, std::size_t stride) {
  constexpr std::size_t cached_weights = 1 << 17;
  return rows.width() * stride > std::max(cached_weights, rows.values().size() / 2);
}

}  // namespace

LinearBlock::LinearBlock(const ExampleRows& rows, std::size_t columns, bool intercept, double l1)
    : merged_(has_bulky_weights(rows.rows, padded(columns)) ? MergedColumns::of(rows.rows) : std::nullopt),
      rows_{merged_ ? merged_->rows : rows.rows, rows.start},
      width_(rows_.width()),
      columns_(columns),
      stride_(padded(columns)),
      intercept_(intercept),
      l1_(l1),
      norms_(rows.rows.count()) {
  measure_rows();
}

void LinearBlock::measure_rows() {
  for (std::size_t r = 0; r < norms_.size(); ++r) norms_[r] = squared_norm(rows_.rows[r]) + (intercept_ ? 1 : 0);
}

ScaledWeights LinearBlock::scale_heavy_columns(bool is_intercept_free) {
  const Intercept kind = is_intercept_free ? Intercept::free : Intercept::regularized;
  heavy_ = HeavyColumns::of(rows_.rows, intercept_ ? kind : Intercept::none, l1_ > 0 ? Axes::kept : Axes::rotated);
  if (!heavy_) return {};
  rows_.rows = heavy_->rows();
  intercept_ = intercept_ && is_intercept_free;
  measure_rows();
  ScaledWeights scaled;
  std::size_t row = rows_.width() - heavy_->scales().size();
  for (const double scale : heavy_->scales()) {
    for (std::size_t c = 0; c < columns_; ++c) scaled.push_back({row * stride_ + c, scale * scale});
    ++row;
  }
  return scaled;
}

/// A merged column stands for k weights, each of 1/√k of its own.
Vector LinearBlock::thresholds() const {
  if (l1_ == 0) return {};
  std::vector<double> by_row(size() / stride_);
  if (merged_) {
    for (std::size_t old = 0; old < merged_->target.size(); ++old)
      by_row[merged_->target[old]] += l1_ * merged_->share[old];
  } else {
    std::fill_n(by_row.begin(), width_, l1_);
  }
  if (heavy_) by_row = heavy_->in_new_order(by_row);
  Vector all(size());
  for (std::size_t r = 0; r < by_row.size(); ++r) std::fill_n(&all[r * stride_], columns_, by_row[r]);
  return all;
}

WeightTable LinearBlock::heavy_table() const {
  const std::size_t rows = heavy_ ? heavy_->scales().size() + (intercept_ ? 1 : 0) : 0;
  return {size() - rows * stride_, rows, columns_};
}

double LinearBlock::add_heavy_parts(double* w, std::size_t example, const double* amounts, double factor) const {
  const std::size_t first = heavy_table().offset / stride_;
  double squared_length = 0;
  for (std::size_t r = rows_.start[example]; r < rows_.start[example + 1]; ++r, amounts += stride_) {
    const RowView row = rows_.rows[r];
    for (std::size_t k = row.size; k > 0 && row.column[k - 1] >= first; --k)
      simd::axpby(factor * row.value[k - 1], amounts, 1, w + row.column[k - 1] * stride_, stride_);
    if (intercept_) simd::axpby(factor, amounts, 1, w + rows_.width() * stride_, stride_);
    squared_length += norms_[r] * simd::dot(amounts, amounts, stride_);
  }
  return factor * factor * squared_length;
}

/// The rows were rounded at their old size when they were rotated.
double LinearBlock::rounding(double norm_bound, double norm) const {
  const double growth = heavy_ ? 1 / std::ranges::min(heavy_->scales()) : 1;
  return growth * Block::rounding(growth * norm_bound, norm);
}

double LinearBlock::norm_bound(std::size_t example, Entries entries, const double* amounts) const {
  double sum = 0;
  for (std::size_t i = 0; i < entries.size(); ++i)
    sum += std::abs(amounts[i]) * std::sqrt(norm_of(example, entries[i]));
  return sum;
}

Rows LinearBlock::transposed() const {
  const Rows& rows = rows_.rows;
  SparseRows result{.start = std::vector<std::size_t>(rows.width() + 1)};
  for (std::size_t r = 0; r < rows.count(); ++r) {
    for (const std::uint32_t column : std::span(rows[r].column, rows[r].size)) ++result.start[column + 1];
  }
  std::partial_sum(result.start.begin(), result.start.end(), result.start.begin());
  result.column.resize(result.start.back());
  result.value.resize(result.start.back());
  std::vector<std::size_t> next = result.start;
  for (std::uint32_t r = 0; r < rows.count(); ++r) {
    const RowView row = rows[r];
    for (std::size_t k = 0; k < row.size; ++k) {
      const std::size_t place = next[row.column[k]]++;
      result.column[place] = r;
      result.value[place] = row.value[k];
    }
  }
  if (intercept_) {
    for (std::size_t r = 0; r < rows.count(); ++r) result.add(r, 1);
    result.end_row();
  }
  return {std::move(result), consecutive_ids(rows.count(), 0)};
}

simd::WeightView LinearBlock::view(const double* w) const {
  return {w, intercept_ ? w + rows_.width() * stride_ : nullptr, stride_};
}

void LinearBlock::multiply(const double* w, std::size_t first, std::size_t last, double* scores) const {
  simd::multiply(rows_.rows, rows_.start[first], rows_.start[last], view(w), scores);
}

ssvm_table LinearBlock::table(const double* w, std::size_t example, Vector& buffer) const {
  double* const scores = room_for(buffer, rows_.count(example) * stride_);
  multiply(w, example, example + 1, scores);
  return {scores, stride_};
}

void LinearBlock::gather(const double* w, std::size_t example, Entries entries, double* scores) const {
  simd::gather(rows_.rows, rows_.start[example], entries, view(w), scores);
}

void LinearBlock::scatter(double* w, std::size_t example, Entries entries, const double* amounts) {
  simd::scatter(rows_.rows, rows_.start[example], entries, amounts, w, stride_);
  if (!intercept_) return;
  double* const intercept = w + rows_.width() * stride_;
  for (std::size_t i = 0; i < entries.size(); ++i) intercept[entries[i].column()] += amounts[i];
}

void LinearBlock::add_to_column(double* w, std::size_t example, std::size_t column, double amount) const {
  simd::add_row(rows_.at(example, 0), amount, w + column, stride_);
  if (intercept_) w[rows_.width() * stride_ + column] += amount;
}

void LinearBlock::add_to_columns(double* w, std::size_t example, const double* amounts) const {
  if (stride_ == 1) return add_to_column(w, example, 0, *amounts);
  simd::add_outer(rows_.at(example, 0), amounts, w, stride_);
  if (!intercept_) return;
  for (std::size_t c = 0; c < stride_; ++c) w[rows_.width() * stride_ + c] += amounts[c];
}

void LinearBlock::products(std::size_t example, Entries entries, const double* amounts, double* scores,
                           Vector& zeros) const {
  if (entries.front().row() == entries.back().row()) {
    const double norm = norm_of(example, entries.front());
    for (std::size_t i = 0; i < entries.size(); ++i) scores[i] = amounts[i] * norm;
    return;
  }
  // Only entries of one column meet. Each member is a column above an index into `entries`.
  thread_local std::vector<std::uint64_t> members;
  members.clear();
  for (std::size_t i = 0; i < entries.size(); ++i) members.push_back(std::uint64_t{entries[i].column()} << 32U | i);
  std::ranges::sort(members);
  for (std::size_t begin = 0, end = 0; begin < members.size(); begin = end) {
    while (end < members.size() && members[end] >> 32U == members[begin] >> 32U) ++end;
    column_products(example, entries, std::span(members).subspan(begin, end - begin), amounts, scores, zeros);
  }
}

void LinearBlock::column_products(std::size_t example, Entries entries, std::span<const std::uint64_t> members,
                                  const double* amounts, double* scores, Vector& zeros) const {
  const auto each = [&](const auto& visit) {
    for (const std::uint64_t member : members) {
      const auto i = static_cast<std::uint32_t>(member);
      visit(i, rows_.at(example, entries[i].row()));
    }
  };
  const double constant = intercept_ ? 1 : 0;
  if (members.size() == 1) {
    return each([&](auto i, RowView /*row*/) { scores[i] = amounts[i] * norm_of(example, entries[i]); });
  }
  double* const sum = room_for(zeros, rows_.width());
  double total = 0;
  bool any = false;
  each([&](auto i, RowView row) {
    if (amounts[i] == 0) return;
    for (std::size_t k = 0; k < row.size; ++k) sum[row.column[k]] += amounts[i] * row.value[k];
    total += amounts[i];
    any = true;
  });
  each([&](auto i, RowView row) { scores[i] = any ? simd::dot(row, sum) + total * constant : 0; });
  each([&](auto i, RowView row) {
    if (amounts[i] == 0) return;
    for (std::size_t k = 0; k < row.size; ++k) sum[row.column[k]] = 0;
  });
}

void LinearBlock::prefetch_rows(std::size_t example, Entries entries) const {
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i > 0 && entries[i].row() == entries[i - 1].row()) continue;
    const RowView row = rows_.at(example, entries[i].row());
    prefetch(row.column, row.size);
    prefetch(row.value, row.size);
  }
}

void LinearBlock::import_from(const Matrix& matrix, const Weights& weights, ExampleList /*examples*/, double* w) {
  if (size() > width_ * stride_) std::ranges::copy(weights.intercept.values, w + width_ * stride_);
  if (merged_) {
    for (std::size_t r = 0; r < matrix.rows; ++r) {
      for (std::size_t c = 0; c < columns_; ++c)
        w[merged_->target[r] * stride_ + c] += merged_->share[r] * matrix(r, c);
    }
  } else {
    std::ranges::copy(matrix.values, w);
  }
  if (heavy_) std::ranges::copy(heavy_->to_scaled({w, size()}, stride_), w);
}

Matrix LinearBlock::export_to(const double* w, Weights& weights) const {
  const Vector plain = heavy_ ? heavy_->to_plain({w, size()}, stride_) : Vector();
  if (heavy_) w = plain.data();
  if (size() > width_ * stride_) weights.intercept = copy_of(w + width_ * stride_, 1, columns_);
  if (!merged_) return copy_of(w, width_, columns_);
  Matrix matrix(merged_->target.size(), columns_);
  for (std::size_t r = 0; r < matrix.rows; ++r) {
    for (std::size_t c = 0; c < columns_; ++c) matrix(r, c) = merged_->share[r] * w[merged_->target[r] * stride_ + c];
  }
  return matrix;
}

void ConstantBlock::import_from(const Matrix& matrix, const Weights& /*weights*/, ExampleList /*examples*/, double* w) {
  std::ranges::copy(matrix.values, w);
}

Matrix ConstantBlock::export_to(const double* w, Weights& /*weights*/) const { return copy_of(w, rows_, columns_); }

double ConstantBlock::norm_bound(std::size_t /*example*/, Entries entries, const double* amounts) const {
  double sum = 0;
  for (const double amount : std::span(amounts, entries.size())) sum += std::abs(amount);
  return sum;
}

ssvm_table ConstantBlock::table(const double* w, std::size_t /*example*/, Vector& /*buffer*/) const {
  return {const_cast<double*>(w), stride_};
}

void ConstantBlock::gather(const double* w, std::size_t /*example*/, Entries entries, double* scores) const {
  for (const Entry entry : entries) *scores++ = w[entry.row() * stride_ + entry.column()];
}

void ConstantBlock::scatter(double* w, std::size_t /*example*/, Entries entries, const double* amounts) {
  for (const Entry entry : entries) w[entry.row() * stride_ + entry.column()] += *amounts++;
}

void ConstantBlock::products(std::size_t /*example*/, Entries entries, const double* amounts, double* scores,
                             Vector& /*zeros*/) const {
  std::copy_n(amounts, entries.size(), scores);
}

}  // namespace ssvm
