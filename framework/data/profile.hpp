#pragma once

#include "data/dataset.hpp"

namespace ssvm {

/// A small account of a training input, against which later inputs are held.
struct Profile {
  static Profile of(const Dataset& train);

  std::size_t lines = 0;  // 0 if there is no account
  FieldFacts fields = {};
  /// The share of the lines that have a feature, by its id: for the commonest, the first and the last, and the ids
  /// beside those.
  std::map<std::uint64_t, double> shares = {};
  /// The chance that an example has no feature in common with any other, by Laplace's rule of succession.
  double isolation = 1;
};

/// The share of a data set's lines in which a feature is not 0.
class FeatureShares {
 public:
  explicit FeatureShares(const Rows& rows);

  double of(std::uint64_t id) const;
  const std::vector<double>& by_column() const { return shares_; }

 private:
  const Rows& rows_;
  std::vector<double> shares_;
};

}  // namespace ssvm
