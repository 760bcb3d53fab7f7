#include "scoring/kernels/pair_machines.hpp"

#include <algorithm>
#include <cmath>

#include "scoring/kernels/kernel_basis.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

/// Calls visit(a, b, decisions) for each pair of classes.
template <class Visit>
void each_pair(const PairDecisions& decisions, std::size_t classes, const Visit& visit) {
  std::size_t pair = 0;
  for (std::size_t a = 0; a < classes; ++a) {
    for (std::size_t b = a + 1; b < classes; ++b) {
      visit(a, b, decisions.values.row(pair));
      ++pair;
    }
  }
}

void find_leads(const PairDecisions& decisions, Matrix& scores) {
  Matrix leads(scores.columns, decisions.count);
  std::ranges::fill(leads.values, HUGE_VAL);
  each_pair(decisions, scores.columns, [&](std::size_t a, std::size_t b, const double* values) {
    for (std::size_t r = 0; r < decisions.count; ++r) {
      leads(a, r) = std::min(leads(a, r), values[r]);
      leads(b, r) = std::min(leads(b, r), -values[r]);
    }
  });
  for (std::size_t r = 0; r < decisions.count; ++r) {
    for (std::size_t c = 0; c < scores.columns; ++c) scores(decisions.first + r, c) = leads(c, r);
  }
}

Matrix scores_by(void (*fill)(const PairDecisions&, Matrix&), const Weights& weights, const Inputs& inputs,
                 std::span<const std::size_t> examples, const Cancellation& cancellation) {
  Matrix scores(rows_of(inputs.input, examples).size(), weights.input.columns);
  decide_pairs(weights, inputs, examples, cancellation,
               [&](const PairDecisions& decisions) { fill(decisions, scores); });
  return scores;
}

}  // namespace

std::size_t pair_number(std::size_t a, std::size_t b, std::size_t classes) {
  if (a > b) std::swap(a, b);
  return a * (2 * classes - a - 1) / 2 + (b - a - 1);
}

void decide_pairs(const Weights& weights, const Inputs& inputs, std::span<const std::size_t> examples,
                  const Cancellation& cancellation, const std::function<void(const PairDecisions&)>& take) {
  if (!weights.pairs || !weights.expansion) fail("the model has no machines for pairs");
  const auto& [class_of_vector, intercepts] = *weights.pairs;
  const Expansion& expansion = *weights.expansion;
  const std::size_t classes = weights.input.columns;
  std::vector<Coefficient> coefficients;
  if (weights.has_linear_pairs()) {
    for (std::uint32_t pair = 0; pair < intercepts.size(); ++pair) coefficients.push_back({pair, pair, 1});
  }
  for (std::uint32_t j = 0; j < weights.input.rows; ++j) {
    for (std::size_t other = 0; other < classes; ++other) {
      if (weights.input(j, other) == 0) continue;
      const auto pair = static_cast<std::uint32_t>(pair_number(class_of_vector[j], other, classes));
      coefficients.push_back({j, pair, weights.input(j, other)});
    }
  }
  const std::vector<RowView> support_vectors = views_of(expansion.support_vectors);
  const Subset rows = rows_of(inputs.input, examples);

  constexpr std::size_t most_decisions = 1 << 20;
  constexpr std::size_t fewest_rows = 64;
  const std::size_t together = std::max(most_decisions / intercepts.size(), fewest_rows);
  Vector values;
  for (std::size_t first = 0; first < rows.size(); first += together) {
    const std::size_t count = std::min(together, rows.size() - first);
    const QueryRows queries(expansion, inputs, std::span(rows).subspan(first, count));
    const KernelBasis basis(expansion.kernel, queries.views, queries.width);
    const Table table(ssvm_table{room_for(values, intercepts.size() * basis.length()), basis.length()});
    for (std::size_t pair = 0; pair < intercepts.size(); ++pair)
      std::fill_n(table.row(pair), basis.length(), intercepts[pair]);
    basis.accumulate(support_vectors, coefficients, values.data(), cancellation);
    take({first, count, table});
  }
}

void count_votes(const PairDecisions& decisions, Matrix& scores) {
  const std::size_t classes = scores.columns;
  Matrix votes(classes, decisions.count);
  Matrix confidence(classes, decisions.count);
  each_pair(decisions, classes, [&](std::size_t a, std::size_t b, const double* values) {
    const std::array rows{&votes(a, 0), &votes(b, 0), &confidence(a, 0), &confidence(b, 0)};
    for (std::size_t r = 0; r < decisions.count; ++r) {
      const double vote = values[r] > 0 ? 1 : 0;
      rows[0][r] += vote;
      rows[1][r] += 1 - vote;
    }
    for (std::size_t r = 0; r < decisions.count; ++r) {
      rows[2][r] += values[r];
      rows[3][r] -= values[r];
    }
  });
  for (std::size_t r = 0; r < decisions.count; ++r) {
    double* const row = &scores(decisions.first + r, 0);
    std::size_t winner = 0;
    for (std::size_t c = 0; c < classes; ++c) {
      row[c] = votes(c, r) + confidence(c, r) / (3 * (std::abs(confidence(c, r)) + 1));
      if (votes(c, r) > votes(winner, r)) winner = c;
    }
    constexpr double just_behind = 1e-9;
    for (std::size_t c = winner + 1; c < classes; ++c) row[c] = std::min(row[c], row[winner] - just_behind);
  }
}

Matrix votes_of_pairs(const Weights& weights, const Expansion& /*expansion*/, const Inputs& inputs,
                      std::span<const std::size_t> examples, const Cancellation& cancellation) {
  return scores_by(count_votes, weights, inputs, examples, cancellation);
}

Matrix leads_of_pairs(const Weights& weights, const Expansion& /*expansion*/, const Inputs& inputs,
                      std::span<const std::size_t> examples, const Cancellation& cancellation) {
  return scores_by(find_leads, weights, inputs, examples, cancellation);
}

}  // namespace ssvm
