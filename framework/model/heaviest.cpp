#include "model/heaviest.hpp"

#include <algorithm>
#include <queue>

namespace ssvm {

std::vector<Subset> heaviest_features(const Matrix& weights, std::size_t count) {
  using Weighed = std::pair<double, std::size_t>;
  const bool is_lone = weights.columns == 1;
  std::vector<std::priority_queue<Weighed, std::vector<Weighed>, std::greater<>>> kept(is_lone ? 2 : weights.columns);
  std::vector<double> to_beat(kept.size());
  for (std::size_t r = 0; r < weights.rows; ++r) {
    for (std::size_t list = 0; list < kept.size(); ++list) {
      const double weight = is_lone && list == 1 ? -weights(r, 0) : weights(r, list);
      if (weight <= to_beat[list]) continue;
      kept[list].emplace(weight, r);
      if (kept[list].size() > count) kept[list].pop();
      if (kept[list].size() == count) to_beat[list] = kept[list].top().first;
    }
  }
  std::vector<Subset> heaviest(kept.size());
  for (std::size_t list = 0; list < kept.size(); ++list) {
    for (; !kept[list].empty(); kept[list].pop()) heaviest[list].push_back(kept[list].top().second);
    std::ranges::reverse(heaviest[list]);
  }
  return heaviest;
}

}  // namespace ssvm
