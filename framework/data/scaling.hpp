#pragma once

#include <vector>

#include "data/dataset.hpp"

namespace ssvm {

enum class Scale : std::uint8_t { none, standard, minmax };

/// x' = (x − shift) · factor for each feature. A missing x is taken as the mean. Features with no shift stay sparse.
struct Scaling {
  /// Only the rows of the chosen examples are looked at, each as often as its example's weight says.
  static Scaling fit(Scale scale, const Rows& rows, const Starts& row_start, const Subset& examples,
                     std::span<const double> weights = {}, const FeatureGroups& groups = {});

  bool empty() const { return shift.empty(); }
  /// Whether it does nothing but fill in missing values.
  bool keeps_values() const;
  /// Rows that it would not change are not copied. An empty scaling refuses missing values.
  Rows apply(const Rows& rows) const;

  std::vector<double> shift, factor, mean;
  /// After that, where there are counts: each feature's weight, and the first and the end of each run of columns that
  /// is then scaled to unit length.
  std::vector<double> idf = {};
  std::vector<std::uint64_t> unit_runs = {};
  bool is_sublinear = false;  // a count n in those runs is first replaced by 1 + log n
};

bool has_missing_values(const Rows& rows);

/// The sum of the columns' variances, which is half the mean squared distance between two rows.
double total_variance(const Rows& rows, const Starts& row_start, const Subset& examples,
                      std::span<const double> weights);

/// Of all the entries together, zeros too.
double variance_of_entries(const Rows& rows);

}  // namespace ssvm
