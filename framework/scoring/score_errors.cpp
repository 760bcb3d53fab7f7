#include "scoring/score_errors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "scoring/kernels/kernel_block.hpp"
#include "scoring/kernels/kernel_rows.hpp"
#include "scoring/kernels/kernel_simd.hpp"

namespace ssvm {
namespace {

/// The largest over the columns of Σ term(row, entry).
template <class Term>
double largest_column_sum(const Matrix& matrix, const Term& term) {
  std::vector<double> sums(matrix.columns);
  for (std::size_t r = 0; r < matrix.rows; ++r) {
    for (std::size_t c = 0; c < matrix.columns; ++c) sums[c] += term(r, matrix(r, c));
  }
  return sums.empty() ? 0 : std::ranges::max(sums);
}

std::vector<double> errors_of_products(const Matrix& weights, const Rows& rows) {
  const double norm = std::sqrt(largest_column_sum(weights, [](std::size_t /*row*/, double w) { return w * w; }));
  std::vector<double> errors(rows.count());
  for (std::size_t r = 0; r < errors.size(); ++r)
    errors[r] = epsilon * error_growth(rows[r].size) * std::sqrt(squared_norm(rows[r])) * norm;
  return errors;
}

/// Given each training row's K(x, x), and the growth of the errors of its kernel values.
std::vector<double> errors_of_kernel_sums(const Weights& weights, std::vector<double> diagonal,
                                          std::span<const double> growth) {
  std::vector<double> errors = std::move(diagonal);
  for (double& length : errors) length = std::sqrt(std::abs(length));
  const ExampleList support = weights.support();
  const double size = largest_column_sum(
      weights.input, [&](std::size_t j, double beta) { return std::abs(beta) * errors[support[j]]; });
  const double of_sum = error_growth(support.size());
  for (std::size_t r = 0; r < errors.size(); ++r) errors[r] *= epsilon * (of_sum + growth[r]) * size;
  return errors;
}

std::vector<double> errors_of_input(const Weights& weights, const ExampleRows& rows, const GramMatrix* gram) {
  if (!weights.expansion) return errors_of_products(weights.input, rows.rows);
  if (gram != nullptr) return errors_of_kernel_sums(weights, gram->rows.diagonal(), gram->growth);
  const Kernel& kernel = weights.expansion->kernel;
  Subset examples(rows.start.size() - 1);
  std::iota(examples.begin(), examples.end(), 0);
  SparseRows units;
  const std::vector<RowView> sources = as_support_vectors(kernel, rows, examples, units);
  const std::vector<RowView> views = views_of(rows.rows);
  std::vector<double> growth(views.size());
  std::ranges::transform(views, growth.begin(), [&](RowView row) { return growth_in_kernel(kernel, row); });
  return errors_of_kernel_sums(weights, kernel.diagonal(sources, views, rows.width()), growth);
}

}  // namespace

double error_growth(std::size_t terms) { return (1 + std::sqrt(static_cast<double>(terms))) / 2; }

double growth_in_kernel(const Kernel& kernel, RowView row) {
  constexpr double of_formula = 4;
  double growth = 0;
  for (const auto& term : kernel.terms) {
    const auto [sensitivity, resolution] = term->conditioning;
    // A distance is taken from the norms for as long as that cancels only a few bits.
    double cancellation = term->start == SSVM_FROM_SQUARED_DISTANCES ? simd::most_cancellation : 1;
    if (resolution > 0) cancellation = std::min(cancellation, 2 * squared_norm(row) / resolution);
    growth = std::max(growth, of_formula + sensitivity * error_growth(row.size) * cancellation);
  }
  return growth;
}

ScoreErrors::ScoreErrors(const Weights& weights, const Inputs& inputs, const GramMatrix* gram)
    : weights_(weights),
      inputs_(inputs),
      input_(errors_of_input(weights, inputs.input, gram)),
      edge_(errors_of_products(weights.edge, inputs.edge.rows)) {
  const double intercept =
      largest_column_sum(weights.intercept, [](std::size_t /*row*/, double b) { return std::abs(b); });
  // A linear model's sum starts from its intercept.
  for (std::size_t r = 0; r < input_.size(); ++r)
    input_[r] += epsilon * error_growth(inputs.input.rows[r].size) * intercept;
}

double ScoreErrors::of_term(std::size_t example, const ssvm_term& term) const {
  const double factor = std::abs(term.coefficient);
  if (term.block == SSVM_INPUT) return factor * input_[inputs_.input.start[example] + term.row];
  if (term.block == SSVM_EDGE) return factor * edge_[inputs_.edge.start[example] + term.row];
  return factor * epsilon * std::abs(weights_.constant(term.row, term.column));
}

double ScoreErrors::of_margin(std::size_t example, std::span<const ssvm_term> true_terms) const {
  double of_truth = 0;
  for (const ssvm_term& term : true_terms) of_truth += of_term(example, term);
  double of_rows = 0;
  for (std::size_t r = inputs_.input.start[example]; r < inputs_.input.start[example + 1]; ++r) of_rows += input_[r];
  // The other output is not known yet. It has about as many terms as the truth, or else one for each row.
  return of_truth + std::max(of_truth, of_rows);
}

}  // namespace ssvm
