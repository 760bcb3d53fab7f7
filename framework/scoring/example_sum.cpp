#include "scoring/example_sum.hpp"

namespace ssvm {

ExampleSum::ExampleSum(const LinearBlock& block) : block_(block), ends_(block.rows().width() + 1) {}

/// From features to their places in features_. Whether one is new cannot be predicted, so this has no branch on it.
void ExampleSum::renumber_columns() {
  for (const std::uint32_t feature : features_) ends_[feature] = 0;
  features_.resize(columns_.size() + 1);
  features_[0] = static_cast<std::uint32_t>(block_.rows().width());
  std::uint32_t count = block_.has_intercept() ? 1 : 0;
  for (std::uint32_t& column : columns_) {
    const std::uint32_t feature = column;
    const std::uint32_t known = ends_[feature];
    const auto is_new = static_cast<std::uint32_t>(known == 0);
    features_[count] = feature;
    count += is_new;
    const std::uint32_t end = known + is_new * count;
    ends_[feature] = end;
    column = end - 1;
  }
  features_.resize(count);
}

void ExampleSum::load(std::size_t example, const double* amounts) {
  example_ = example;
  amounts_ = amounts;
  if (has_one_row()) return;
  const ExampleRows& rows = block_.rows();
  const std::size_t stride = block_.stride();
  columns_.clear();
  for (std::size_t r = 0; r < rows.count(example); ++r) {
    const RowView row = rows.at(example, r);
    columns_.insert(columns_.end(), row.column, row.column + row.size);
  }
  renumber_columns();
  double* const sums = zeros_in(sums_, features_.size() * stride);
  const std::uint32_t* columns = columns_.data();
  for (std::size_t r = 0; r < rows.count(example); ++r, amounts += stride) {
    const RowView row = rows.at(example, r);
    if (stride == 1) {
      for (std::size_t k = 0; k < row.size; ++k) sums[columns[k]] += *amounts * row.value[k];
    } else {
      simd::add_outer({columns, row.value, row.size}, amounts, sums, stride);
    }
    if (block_.has_intercept()) simd::axpby(1, amounts, 1, sums, stride);
    columns += row.size;
  }
}

double ExampleSum::squared_norm() const {
  const std::size_t stride = block_.stride();
  if (has_one_row()) return block_.norm_of(example_, {}) * simd::dot(amounts_, amounts_, stride);
  return simd::dot(sums_.data(), sums_.data(), features_.size() * stride);
}

void ExampleSum::add_to(double factor, double* w) {
  const std::size_t stride = block_.stride();
  if (!has_one_row()) return simd::add_to_rows(features_, factor, sums_.data(), w, stride);
  simd::axpby(factor, amounts_, 0, zeros_in(sums_, stride), stride);
  block_.add_to_columns(w, example_, sums_.data());
}

}  // namespace ssvm
