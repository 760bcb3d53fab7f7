#pragma once

#include "scoring/linear_blocks.hpp"

namespace ssvm {

/// Σ row ⊗ amounts over one example's rows: a vector like a linear block's w. It is kept for the features that occur,
/// and so stays in the cache.
class ExampleSum {
 public:
  explicit ExampleSum(const LinearBlock& block);

  /// The amounts are a table like the example's scores, and must outlive the calls that follow.
  void load(std::size_t example, const double* amounts);
  double squared_norm() const;
  void add_to(double factor, double* w);

 private:
  void renumber_columns();
  bool has_one_row() const { return block_.rows().count(example_) == 1; }

  const LinearBlock& block_;
  std::size_t example_ = 0;
  const double* amounts_ = nullptr;
  std::vector<std::uint32_t> features_;  // the intercept is one past the others
  std::vector<std::uint32_t> ends_;      // by feature: 1 + its place among those, or 0
  std::vector<std::uint32_t> columns_;   // of the example's entries
  Vector sums_;                          // a padded row for each of features_
};

}  // namespace ssvm
