#include "checker/rivals.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace ssvm {
namespace {

constexpr double most_to_enumerate = 20000;

/// Keeps the candidates that are outputs.
class Candidates {
 public:
  Candidates(const ScoredExample& example, std::vector<States>& outputs)
      : example_(example), task_(example.task()), outputs_(outputs) {}

  void offer(States y) {
    if (y.size() > task_.parts) return;
    y.resize(task_.parts, SSVM_NO_ITEM);
    if (example_.kind().normalize(y) && example_.allows(y)) outputs_.push_back(std::move(y));
  }

  /// `taken` with each choice of states for the parts after it.
  void offer_all_states(States& taken) {
    if (taken.size() == task_.parts) return offer(taken);
    for (std::int32_t state = 0; std::cmp_less(state, task_.states); ++state) {
      taken.push_back(state);
      offer_all_states(taken);
      taken.pop_back();
    }
  }

  /// `taken` with each subset of `open`.
  void offer_all_sets(States& taken, ConstOutput open) {
    offer(taken);
    if (taken.size() >= task_.parts) return;
    for (std::size_t i = 0; i < open.size(); ++i) {
      taken.push_back(open[i]);
      offer_all_sets(taken, open.subspan(i + 1));
      taken.pop_back();
    }
  }

  /// With one or two parts in other states.
  void offer_changes(const States& centre, Random& random) {
    constexpr std::size_t most = 400;
    const std::size_t neighbours = task_.parts * task_.states;
    for (std::size_t i = 0; i < std::min(neighbours, most); ++i) {
      const std::size_t at = neighbours > most ? random.below(neighbours) : i;
      States y = centre;
      y[at / task_.states] = static_cast<std::int32_t>(at % task_.states);
      offer(y);
      y[random.below(task_.parts)] = static_cast<std::int32_t>(random.below(task_.states));
      offer(y);
    }
  }

  /// With one item in the place of a run of others, which may be empty.
  void offer_swaps(ConstOutput centre, Random& random) {
    constexpr std::size_t swaps = 1000;
    for (std::size_t swap = 0; swap < swaps; ++swap) {
      const std::size_t first = random.below(centre.size() + 1);
      const std::size_t end = first + random.below(centre.size() - first + 1);
      States y(centre.begin(), centre.begin() + static_cast<std::ptrdiff_t>(first));
      y.insert(y.end(), centre.begin() + static_cast<std::ptrdiff_t>(end), centre.end());
      // Items that overlap tend to have numbers near each other.
      const std::size_t low = first > 0 ? centre[first - 1] : 0;
      const std::size_t high = end < centre.size() ? centre[end] : task_.states;
      y.push_back(
          static_cast<std::int32_t>(swap % 2 == 0 ? low + random.below(high - low) : random.below(task_.states)));
      offer(y);
    }
  }

  /// With one state in all parts, and with the states in turn.
  void offer_extreme_states(Random& random) {
    constexpr std::size_t most = 10;
    for (std::size_t i = 0; i < std::min(task_.states, most); ++i) {
      const std::size_t first = task_.states > most ? random.below(task_.states) : i;
      for (const std::size_t step : {0, 1}) {
        States y(task_.parts);
        for (std::size_t part = 0; part < y.size(); ++part)
          y[part] = static_cast<std::int32_t>((first + step * part) % task_.states);
        offer(y);
      }
    }
  }

  /// With no item, with single ones, and with runs of them up to the longest that fits.
  void offer_extreme_sets(Random& random) {
    constexpr std::size_t runs = 100;
    const std::size_t longest = std::min(task_.parts, task_.states);
    const auto offer_run = [&](std::size_t length) {
      States y(length);
      std::iota(y.begin(), y.end(), static_cast<std::int32_t>(random.below(task_.states - length + 1)));
      offer(y);
    };
    offer_run(0);
    offer_run(longest);
    for (std::size_t run = 0; run < runs; ++run) offer_run(run % 10 == 0 ? 1 : 1 + random.below(longest));
  }

  /// With parts of both outputs: their union and their common items, or the start of one and the end of the other.
  void offer_crossings(const States& left, const States& right, Random& random) {
    States y;
    if (!example_.kind().has_items()) {
      y = right;
      std::copy_n(left.begin(), random.below(left.size()), y.begin());
      return offer(y);
    }
    const OutputKind& kind = example_.kind();
    std::ranges::set_union(kind.elements(left), kind.elements(right), std::back_inserter(y));
    offer(std::exchange(y, {}));
    std::ranges::set_intersection(kind.elements(left), kind.elements(right), std::back_inserter(y));
    offer(y);
  }

 private:
  const ScoredExample& example_;
  Case task_;
  std::vector<States>& outputs_;
};

double count_candidates(const ScoredExample& example) {
  const Case task = example.task();
  if (!example.kind().has_items()) return std::pow(task.states, task.parts);
  double sets = 1;
  double of_size = 1;
  for (std::size_t size = 1; size <= std::min(task.parts, task.states); ++size) {
    of_size *= static_cast<double>(task.states - size + 1) / static_cast<double>(size);
    sets += of_size;
  }
  return sets;
}

/// Most sets of items are no output, and without `allows` only the oracle knows which are.
bool can_judge(const ScoredExample& example) {
  return !example.kind().has_items() || example.problem().declares_outputs();
}

}  // namespace

Rivals::Rivals(Search& search, const States& answer, Random& random) {
  const ScoredExample& example = search.example();
  const Case task = example.task();
  Candidates candidates(example, outputs);
  are_all = can_judge(example) && count_candidates(example) <= most_to_enumerate;
  if (are_all && !example.kind().has_items()) {
    States none;
    candidates.offer_all_states(none);
    return;
  }
  if (are_all) {
    States none;
    States items(task.states);
    std::iota(items.begin(), items.end(), 0);
    candidates.offer_all_sets(none, items);
    return;
  }
  for (const States& centre : {answer, example.truth()}) {
    candidates.offer(centre);
    if (!example.kind().has_items()) {
      candidates.offer_changes(centre, random);
    } else if (can_judge(example)) {
      candidates.offer_swaps(output_of(centre.data(), centre.size()), random);
    }
  }
  if (!example.kind().has_items()) {
    candidates.offer_extreme_states(random);
  } else if (can_judge(example)) {
    candidates.offer_extreme_sets(random);
  }
  if (example.problem().features.has(SSVM_NO_POTENTIALS)) return;
  Vector noise(example.rows() * task.states);
  for (const double spread : {0.03, 0.1, 0.3, 1.0, 10.0}) {
    std::ranges::generate(noise, [&] { return random.normal(); });
    search.best({}, {spread, {noise.data(), task.states}});
    outputs.push_back(search.output());
    if (can_judge(example)) candidates.offer_crossings(answer, search.output(), random);
  }
}

FewItems::FewItems(const ScoredExample& example, const States& first, const States& second, Random& random) {
  constexpr std::size_t most_differing = 9;
  constexpr std::size_t others = 3;
  const ConstOutput own = output_of(first.data(), first.size());
  States open;
  std::ranges::set_symmetric_difference(own, output_of(second.data(), second.size()), std::back_inserter(open));
  open.resize(std::min(open.size(), most_differing));
  const std::size_t items = example.task().states;
  for (std::size_t i = 0; i < others; ++i) open.push_back(static_cast<std::int32_t>(random.below(items)));
  std::ranges::sort(open);
  open.erase(std::unique(open.begin(), open.end()), open.end());
  States taken;
  for (std::int32_t item = 0; std::cmp_less(item, items); ++item) {
    if (std::ranges::binary_search(open, item)) continue;
    const bool is_taken = std::ranges::binary_search(own, item);
    restrictions.push_back({Restriction::any_part, item, is_taken});
    if (is_taken) taken.push_back(item);
  }
  if (can_judge(example)) Candidates(example, outputs).offer_all_sets(taken, open);
}

}  // namespace ssvm
