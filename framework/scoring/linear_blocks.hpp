#pragma once

#include "data/inputs.hpp"
#include "data/merged_columns.hpp"
#include "scoring/block.hpp"
#include "scoring/simd.hpp"

namespace ssvm {

/// Explicit weights: a padded row for each feature, then one for the intercept.
class LinearBlock final : public Block {
 public:
  LinearBlock(const ExampleRows& rows, std::size_t columns, bool intercept);

  std::size_t size() const override { return (rows_.width() + (intercept_ ? 1 : 0)) * stride_; }
  double norm_bound(std::size_t example, Entries entries, const double* amounts) const override;
  ssvm_table table(const double* w, std::size_t example, Vector& buffer) const override;
  void gather(const double* w, std::size_t example, Entries entries, double* scores) const override;
  void scatter(double* w, std::size_t example, Entries entries, const double* amounts) override;
  void products(std::size_t example, Entries entries, const double* amounts, double* scores,
                Vector& zeros) const override;
  void import_from(const Matrix& matrix, const Weights& weights, ExampleList examples, double* w) override;
  Matrix export_to(const double* w, Weights& weights) const override;
  void prefetch_rows(std::size_t example, Entries entries) const override;

  /// A row for each row of weights, with its feature's value in each input row.
  Rows transposed() const;
  /// Of the entry's row with its intercept, squared.
  double norm_of(std::size_t example, Entry entry) const { return norms_[rows_.start[example] + entry.row()]; }
  /// Adds a multiple of the example's first row to each column, padding included, of a block of at most SSVM_LANES.
  void add_to_columns(double* w, std::size_t example, const double* amounts) const;

 private:
  simd::WeightView view(const double* w) const;
  void column_products(std::size_t example, Entries entries, std::span<const std::uint64_t> members,
                       const double* amounts, double* scores, Vector& zeros) const;

  std::optional<MergedColumns> merged_;
  ExampleRows rows_;  // the merged ones, if there are any
  std::size_t columns_, stride_;
  bool intercept_;
  std::vector<double> norms_;
};

/// Weights that are their own score table.
class ConstantBlock final : public Block {
 public:
  ConstantBlock(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns), stride_(padded(columns)) {}

  std::size_t size() const override { return rows_ * stride_; }
  double norm_bound(std::size_t example, Entries entries, const double* amounts) const override;
  ssvm_table table(const double* w, std::size_t example, Vector& buffer) const override;
  void gather(const double* w, std::size_t example, Entries entries, double* scores) const override;
  void scatter(double* w, std::size_t example, Entries entries, const double* amounts) override;
  void products(std::size_t example, Entries entries, const double* amounts, double* scores,
                Vector& zeros) const override;
  void import_from(const Matrix& matrix, const Weights& weights, ExampleList examples, double* w) override;
  Matrix export_to(const double* w, Weights& weights) const override;

 private:
  std::size_t rows_, columns_, stride_;
};

}  // namespace ssvm
