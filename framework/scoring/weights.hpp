#pragma once

#include <functional>
#include <optional>

#include "data/inputs.hpp"
#include "scoring/kernels/kernel.hpp"
#include "scoring/vector.hpp"
#include "support/cancellation.hpp"

namespace ssvm {

struct Expansion {
  Kernel kernel;
  SparseRows support_vectors;
  Subset training_rows = {};           // the input row of the training set that each support vector is
  bool counts_unseen_features = true;  // in kernel values; the models of format versions 1 and 2 do not
};

/// A machine for each pair of classes a < b, in the order (0, 1), (0, 2)... A positive decision is a vote for a.
///
/// They share one expansion. A support vector of class a has its coefficient for the pair {a, b} in column b. With the
/// linear kernel there are no coefficients: the support vectors are the machines' w, each of its first class.
struct PairMachines {
  Subset class_of_vector;
  std::vector<double> intercepts;
};

/// All that a trained model needs to fill score tables.
struct Weights {
  /// Whether it is a linear machine for each pair of classes. `input` then has no rows.
  bool has_linear_pairs() const { return pairs && expansion && expansion->kernel.kind == Kernel::Kind::linear; }
  /// The training row that each support vector is. Empty for a linear model.
  std::span<const std::size_t> support() const {
    return expansion ? expansion->training_rows : std::span<const std::size_t>();
  }

  Matrix input;  // features × columns; with an expansion, support vectors × columns
  std::optional<Expansion> expansion;
  Matrix intercept;  // 1 × columns, or empty
  Matrix edge;       // edge features × columns
  Matrix constant;
  std::optional<PairMachines> pairs = {};
};

/// Input rows as an expansion sees them: with the features that training never saw in further columns.
class QueryRows {
 public:
  /// `rows` count over all the examples.
  QueryRows(const Expansion& expansion, const Inputs& inputs, std::span<const std::size_t> rows);
  QueryRows(const QueryRows&) = delete;
  QueryRows& operator=(const QueryRows&) = delete;

  std::vector<RowView> views;
  std::size_t width;

 private:
  SparseRows joined_;
};

/// The numbers of some examples' rows.
Subset rows_of(const ExampleRows& rows, std::span<const std::size_t> examples);

/// Gives a kernel model's input scores for the rows of some examples, one after another.
using ExpansionRule = std::function<Matrix(const Weights&, const Expansion&, const Inputs&,
                                           std::span<const std::size_t> examples, const Cancellation&)>;
Matrix sum_of_kernels(const Weights& weights, const Expansion& expansion, const Inputs& inputs,
                      std::span<const std::size_t> examples, const Cancellation& cancellation);
/// Reads them from a matrix that has the scores of all the input rows, and outlives the rule.
ExpansionRule looked_up_in(const Matrix& input_scores);

/// Calls visit(i, θ) for each examples[i], on all cores.
void score_examples(const Weights& weights, const Inputs& inputs, const Subset& examples,
                    const std::function<void(std::size_t, const ssvm_scores&)>& visit,
                    const Cancellation& cancellation = {}, const ExpansionRule& rule = sum_of_kernels);

template <class AnyRows>
std::vector<RowView> views_of(const AnyRows& rows) {
  std::vector<RowView> views(rows.count());
  for (std::size_t r = 0; r < views.size(); ++r) views[r] = rows[r];
  return views;
}

std::vector<RowView> views_of(const ExampleRows& rows, std::span<const std::size_t> examples);

}  // namespace ssvm
