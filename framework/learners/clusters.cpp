#include "learners/clusters.hpp"

#include <algorithm>
#include <numeric>

#include "scoring/kernels/kernel_basis.hpp"
#include "scoring/simd.hpp"

namespace ssvm {
namespace {

constexpr int most_turns = 20;

class Clustering {
 public:
  Clustering(std::span<const RowView> rows, std::size_t width)
      : clusters(rows.size()), rows_(rows), distances_(rows.size(), HUGE_VAL), centre_(width) {}

  /// Starts a cluster at a row drawn in proportion to its squared distance from the others.
  void seed(std::int32_t cluster, Random& random) {
    std::vector<double> sums(rows_.size());
    std::partial_sum(distances_.begin(), distances_.end(), sums.begin());
    const double drawn = random.uniform() * sums.back();
    const std::size_t first =
        cluster == 0 ? random.below(rows_.size()) : std::ranges::lower_bound(sums, drawn) - sums.begin();
    claim(cluster, rows_.subspan(first, 1));
  }

  /// False once nothing changes.
  bool turn(std::size_t count) {
    const std::vector<std::int32_t> before = clusters;
    std::vector<std::vector<RowView>> members(count);
    for (std::size_t i = 0; i < rows_.size(); ++i) members[clusters[i]].push_back(rows_[i]);
    std::ranges::fill(distances_, HUGE_VAL);
    for (std::size_t cluster = 0; cluster < count; ++cluster) {
      if (!members[cluster].empty()) claim(static_cast<std::int32_t>(cluster), members[cluster]);
    }
    return clusters != before;
  }

  std::vector<std::int32_t> clusters;

 private:
  /// Gives the cluster every row that is nearer to the members' mean than to any centre so far.
  void claim(std::int32_t cluster, std::span<const RowView> members) {
    const double share = 1 / static_cast<double>(members.size());
    for (const RowView row : members) {
      for (std::size_t k = 0; k < row.size; ++k) centre_[row.column[k]] += share * row.value[k];
    }
    double norm = 0;
    for (const RowView row : members) norm += share * simd::dot(row, centre_.data());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const double distance = std::max(squared_norm(rows_[i]) + norm - 2 * simd::dot(rows_[i], centre_.data()), 0.0);
      if (distance >= distances_[i]) continue;
      distances_[i] = distance;
      clusters[i] = cluster;
    }
    for (const RowView row : members) {
      for (std::size_t k = 0; k < row.size; ++k) centre_[row.column[k]] = 0;
    }
  }

  std::span<const RowView> rows_;
  std::vector<double> distances_;  // squared, to the nearest centre
  std::vector<double> centre_;     // all zero between uses
};

}  // namespace

std::vector<std::int32_t> k_means(std::span<const RowView> rows, std::size_t width, std::size_t count, Random& random) {
  Clustering clustering(rows, width);
  for (std::size_t cluster = 0; cluster < count; ++cluster) clustering.seed(static_cast<std::int32_t>(cluster), random);
  for (int turn = 0; turn < most_turns; ++turn) {
    if (!clustering.turn(count)) break;
  }
  return std::move(clustering.clusters);
}

}  // namespace ssvm
