#include "scoring/gram_sum.hpp"

#include <cmath>
#include <utility>

#include "scoring/simd.hpp"

namespace ssvm {
namespace {

constexpr std::size_t rows_in_product = 64;
/// A product of dense rows makes so many multiplications in the time that sparse code makes one.
constexpr double speed_of_dense = 16;

Table table_of(Matrix& matrix) { return ssvm_table{matrix.values.data(), matrix.stride()}; }

}  // namespace

GramSum::GramSum(std::size_t size)
    : size_(size),
      sum_(padded(std::max<std::size_t>(size, 2)), std::max<std::size_t>(size, 2)),
      waiting_(rows_in_product, sum_.columns),
      columns_(size),
      entries_(size) {}

double GramSum::work(double entries, double size) {
  return std::min(entries * entries / 2, size + size * size / (2 * speed_of_dense));
}

void GramSum::add(double weight, RowView row, bool has_intercept) {
  const auto entries = static_cast<double>(row.size);
  if (entries * entries / 2 > work(entries, static_cast<double>(size_))) {
    double* const dense = next_row();
    const double root = std::sqrt(weight);
    if (row.column[row.size - 1] == row.size - 1) {
      for (std::size_t k = 0; k < row.size; ++k) dense[k] = root * row.value[k];
      std::fill(dense + row.size, dense + size_, 0);
    } else {
      std::fill_n(dense, size_, 0);
      for (std::size_t k = 0; k < row.size; ++k) dense[row.column[k]] = root * row.value[k];
    }
    if (has_intercept) dense[size_ - 1] = root;
    return;
  }
  const auto add_to_line = [&](std::size_t line, double factor, std::size_t count) {
    double* const sums = &sum_(line, 0);
    for (std::size_t k = 0; k < count; ++k) sums[row.column[k]] += factor * row.value[k];
  };
  for (std::size_t k = 0; k < row.size; ++k) add_to_line(row.column[k], weight * row.value[k], k + 1);
  if (!has_intercept) return;
  add_to_line(size_ - 1, weight, row.size);
  sum_(size_ - 1, size_ - 1) += weight;
}

void GramSum::add(double weight, const double* values, std::size_t stride) {
  std::size_t count = 0;
  for (std::uint32_t k = 0; k < size_; ++k) {
    columns_[count] = k;
    entries_[count] = values[k * stride];
    count += entries_[count] != 0 ? 1 : 0;
  }
  add(weight, {columns_.data(), entries_.data(), count}, false);
}

Matrix GramSum::take() {
  flush();
  return std::exchange(sum_, Matrix(sum_.rows, sum_.columns));
}

double* GramSum::next_row() {
  if (waiting_count_ == waiting_.rows) flush();
  return &waiting_(waiting_count_++, 0);
}

void GramSum::flush() {
  simd::add_gram(table_of(waiting_), waiting_count_, table_of(sum_));
  waiting_count_ = 0;
}

}  // namespace ssvm
