#include "learners/baselines/neighbours.hpp"

#include <algorithm>
#include <numeric>

#include "scoring/kernels/kernel_basis.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

Matrix vote(std::size_t count, const Weights& weights, const Expansion& expansion, const Inputs& inputs,
            std::span<const std::size_t> examples, const Cancellation& cancellation) {
  const QueryRows queries(expansion, inputs, rows_of(inputs.input, examples));
  const std::span<const RowView> rows = queries.views;
  const SparseRows& points = expansion.support_vectors;
  const KernelBasis basis(expansion.kernel, views_of(points), queries.width);
  const std::size_t voters = std::min(count, points.count());
  Matrix scores(rows.size(), weights.input.columns);
  constexpr std::size_t together = 64;
  parallel_ranges(rows.size(), together, [&](std::size_t begin, std::size_t end) {
    std::vector<std::size_t> order(points.count());
    for (; begin < end; begin += together) {
      cancellation.check();
      const Matrix similarity = basis.values(rows.subspan(begin, std::min(together, end - begin)));
      for (std::size_t q = 0; q < similarity.rows; ++q) {
        std::iota(order.begin(), order.end(), 0);
        std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(voters), {},
                                  [&](std::size_t j) { return std::pair(-similarity(q, j), j); });
        for (std::size_t c = 0; c < scores.columns; ++c) {
          for (const std::size_t j : std::span(order).first(voters)) scores(begin + q, c) += weights.input(j, c);
          scores(begin + q, c) /= static_cast<double>(voters);
        }
      }
    }
  });
  return scores;
}

}  // namespace

ExpansionRule vote_of_neighbours(std::size_t count) { return std::bind_front(vote, count); }

}  // namespace ssvm
