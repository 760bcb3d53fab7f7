#include "model/folds.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "support/random.hpp"

namespace ssvm {
namespace {

/// Puts the largest groups first, each into the fold that has least of its classes.
std::vector<std::size_t> pack(std::vector<Subset>& groups, std::span<const std::int32_t> strata, std::size_t count) {
  std::ranges::stable_sort(groups, std::greater(), &Subset::size);
  std::map<std::int32_t, double> totals;
  for (const std::int32_t stratum : strata) ++totals[stratum];
  std::vector<std::map<std::int32_t, double>> shares(count);  // of each stratum
  std::vector<std::pair<double, std::size_t>> loads(count);   // the share of a group's classes, and the size
  std::vector<std::size_t> fold_of(strata.size());
  for (const Subset& group : groups) {
    for (std::size_t f = 0; f < count; ++f) {
      loads[f].first = 0;
      for (const std::size_t e : group) loads[f].first += shares[f][strata[e]];
    }
    const std::size_t emptiest = std::ranges::min_element(loads) - loads.begin();
    loads[emptiest].second += group.size();
    for (const std::size_t e : group) {
      shares[emptiest][strata[e]] += 1 / totals[strata[e]];
      fold_of[e] = emptiest;
    }
  }
  return fold_of;
}

/// Deals single examples in turn, class by class.
std::vector<std::size_t> deal(std::vector<Subset>& deck, std::span<const std::int32_t> strata, std::size_t count) {
  std::ranges::stable_sort(deck, {}, [&](const Subset& single) { return strata[single[0]]; });
  std::vector<std::size_t> fold_of(strata.size());
  for (std::size_t dealt = 0; dealt < deck.size(); ++dealt) fold_of[deck[dealt][0]] = dealt % count;
  return fold_of;
}

/// The one label of all a group's lines; null if they have several, or if it is a quantity.
const char* class_of(const Dataset& data, const Subset& group) {
  const std::size_t first = data.example_start[group[0]];
  const auto is_same = [&](std::size_t e) { return data.labels[data.example_start[e]] == data.labels[first]; };
  const bool is_quantity = std::abs(data.targets[first] - std::round(data.targets[first])) > 0;
  return !data.grouped && !is_quantity && std::ranges::all_of(group, is_same) ? data.labels[first] : nullptr;
}

}  // namespace

std::vector<Subset> groups_of(const Dataset& data) {
  std::vector<Subset> groups;
  for (std::size_t e = 0; e < data.size(); ++e) {
    const std::size_t group = data.groups.empty() ? e : data.groups[e];
    if (group >= groups.size()) groups.resize(group + 1);
    groups[group].push_back(e);
  }
  std::erase(groups, Subset());
  return groups;
}

std::vector<Fold> make_folds(std::vector<Subset> groups, std::span<const std::int32_t> strata, std::size_t count,
                             std::uint64_t seed) {
  Random(seed).shuffle(groups);
  const std::vector<std::size_t> fold_of = (groups.size() == strata.size() ? deal : pack)(groups, strata, count);
  std::vector<Fold> folds(count);
  for (std::size_t f = 0; f < count; ++f) {
    for (std::size_t e = 0; e < strata.size(); ++e) (fold_of[e] == f ? folds[f].held_out : folds[f].train).push_back(e);
  }
  return folds;
}

Subset share_of(const Dataset& data, double fraction, std::uint64_t seed) {
  std::vector<Subset> groups = groups_of(data);
  Random random(seed);
  random.shuffle(groups);
  std::map<const char*, double> totals;
  for (const Subset& group : groups) ++totals[class_of(data, group)];
  // Each class is spread evenly over [0, 1). Where classes are few, each starts at 0, so that no share loses one.
  const bool are_few = 10 * totals.size() <= groups.size();
  std::map<const char*, double> seen;
  std::vector<std::pair<double, std::size_t>> order;
  for (const Subset& group : groups) {
    const char* const label = class_of(data, group);
    const double rank = seen[label]++;
    order.emplace_back(are_few && rank == 0 ? 0 : (rank + (are_few ? 0.5 : random.uniform())) / totals[label],
                       order.size());
  }
  std::ranges::sort(order);
  const double wanted = fraction * static_cast<double>(data.size());
  Subset chosen;
  for (const auto& entry : order) {
    const Subset& group = groups[entry.second];
    if (!chosen.empty() && static_cast<double>(2 * chosen.size() + group.size()) > 2 * wanted) break;
    chosen.insert(chosen.end(), group.begin(), group.end());
  }
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace ssvm
