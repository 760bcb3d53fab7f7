#pragma once

#include "data/inputs.hpp"
#include "data/merged_columns.hpp"
#include "scoring/block.hpp"
#include "scoring/heavy_columns.hpp"
#include "scoring/simd.hpp"
#include "scoring/weight_table.hpp"

namespace ssvm {

/// Explicit weights: a padded row for each feature, then one for the intercept.
class LinearBlock final : public Block {
 public:
  LinearBlock(const ExampleRows& rows, std::size_t columns, bool intercept, double l1 = 0);

  /// Changes the coordinates of w as heavy_columns.hpp says, and returns the weights that it has scaled. The size
  /// stays.
  ScaledWeights scale_heavy_columns(bool is_intercept_free);
  /// Where those lie, with a free intercept. It has no rows if there are none.
  WeightTable heavy_table() const;
  /// Adds to that table a factor times the example's rows ⊗ a padded row of amounts for each. Returns about the squared
  /// length of the whole sum.
  double add_heavy_parts(double* w, std::size_t example, const double* amounts, double factor) const;

  /// Of the L1 term, for each weight in its present coordinates. Empty if there is none.
  Vector thresholds() const;

  std::size_t size() const override { return (rows_.width() + (intercept_ ? 1 : 0)) * stride_; }
  double norm_bound(std::size_t example, Entries entries, const double* amounts) const override;
  double rounding(double norm_bound, double norm) const override;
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
  /// As the weights see them.
  const ExampleRows& rows() const { return rows_; }
  bool has_intercept() const { return intercept_; }
  std::size_t stride() const { return stride_; }

  /// The scores of the examples [first, last).
  void multiply(const double* w, std::size_t first, std::size_t last, double* scores) const;

  // For the example's first row.
  void add_to_column(double* w, std::size_t example, std::size_t column, double amount) const;
  /// There is an amount for the padding too.
  void add_to_columns(double* w, std::size_t example, const double* amounts) const;

 private:
  void measure_rows();
  simd::WeightView view(const double* w) const;
  void column_products(std::size_t example, Entries entries, std::span<const std::uint64_t> members,
                       const double* amounts, double* scores, Vector& zeros) const;

  std::optional<MergedColumns> merged_;
  std::optional<HeavyColumns> heavy_;  // among the merged ones
  ExampleRows rows_;                   // after both of those changes
  std::size_t width_;                  // after merging
  std::size_t columns_, stride_;
  bool intercept_;  // beside the rows
  double l1_;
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
