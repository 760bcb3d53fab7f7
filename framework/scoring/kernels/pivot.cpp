#include "scoring/kernels/pivot.hpp"

#include <algorithm>

namespace ssvm {

std::optional<Pivot> find_pivot(const Kernel& kernel, std::span<const RowView> sources, std::span<const RowView> rows,
                                std::span<const std::size_t> own, std::size_t width) {
  constexpr std::size_t most_sampled = 48;
  // `rest` is the mean share of a row's squared length that is not along the pivot. Damping pays below this share.
  constexpr double largest_rest = 0.7;
  // Each row's part along the pivot is damped to this multiple of the rest, but not so far that rounding matters.
  constexpr double kept_per_rest = 0.1;
  constexpr double least_kept = 1e-7;
  const std::size_t count = std::min(most_sampled, own.size());
  std::vector<std::size_t> sample;
  std::vector<RowView> sampled_sources;
  std::vector<RowView> sampled_rows;
  for (std::size_t i = 0; i < count; ++i) {
    sample.push_back(own[i * own.size() / count]);
    sampled_sources.push_back(sources[sample.back()]);
    sampled_rows.push_back(rows[sample.back()]);
  }
  const Matrix values = kernel.values(sampled_sources, sampled_rows, width);
  std::optional<Pivot> best;
  double lowest = largest_rest;
  for (std::size_t p = 0; p < count; ++p) {
    double rest = 0;
    for (std::size_t i = 0; i < count; ++i)
      rest += (1 - values(p, i) / values(p, p) * values(p, i) / values(i, i)) / static_cast<double>(count);
    if (!(rest < lowest)) continue;
    lowest = rest;
    best = {sample[p], 1 - std::max(kept_per_rest * rest, least_kept)};
  }
  return best;
}

}  // namespace ssvm
