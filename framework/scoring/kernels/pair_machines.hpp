// Scores from one machine for each pair of classes.
#pragma once

#include "scoring/weights.hpp"

namespace ssvm {

inline std::size_t pair_count(std::size_t classes) { return classes * (classes - 1) / 2; }
/// The number of the machine for two different classes, in either order.
std::size_t pair_number(std::size_t a, std::size_t b, std::size_t classes);

/// The decisions of all the machines for some rows: `values` has a row for each machine, and a column for each of
/// `count` rows from `first` on.
struct PairDecisions {
  std::size_t first, count;
  Table values;
};

/// Passes on the decisions for the examples' rows, some rows at a time and in their order.
void decide_pairs(const Weights& weights, const Inputs& inputs, std::span<const std::size_t> examples,
                  const Cancellation& cancellation, const std::function<void(const PairDecisions&)>& take);

/// Sets each of those rows' scores to a class's votes, plus its total confidence squashed to within ±1/3, as in
/// scikit-learn. Among the classes of the most votes, the first is put ahead, as in LIBSVM.
void count_votes(const PairDecisions& decisions, Matrix& scores);

// These are ExpansionRules.

Matrix votes_of_pairs(const Weights& weights, const Expansion& expansion, const Inputs& inputs,
                      std::span<const std::size_t> examples, const Cancellation& cancellation);
/// Each class's narrowest lead over any other, which says more about its probability than its votes do.
Matrix leads_of_pairs(const Weights& weights, const Expansion& expansion, const Inputs& inputs,
                      std::span<const std::size_t> examples, const Cancellation& cancellation);

}  // namespace ssvm
