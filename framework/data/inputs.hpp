#pragma once

#include "data/dataset.hpp"
#include "data/scaling.hpp"

namespace ssvm {

/// Rows, cut into one run per example.
struct ExampleRows {
  std::size_t count(std::size_t example) const { return start[example + 1] - start[example]; }
  RowView at(std::size_t example, std::size_t row) const { return rows[start[example] + row]; }
  std::size_t width() const { return rows.width(); }

  Rows rows;
  Starts start;
};

/// The numbers that weights multiply.
struct Inputs {
  ExampleRows input, edge;
  /// For each input row, its features that training never saw, where there are any. No weight multiplies them, but they
  /// add to a distance.
  Rows unseen = {};
};

/// Puts any data set's rows into the columns and on the scale of the training data.
struct Encoding {
  std::vector<std::uint64_t> feature_ids, edge_feature_ids;
  Scaling scaling;
  bool omits_features = false;  // of training, which were rare or got no weight
};

}  // namespace ssvm
