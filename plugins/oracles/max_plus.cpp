#include "max_plus.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "max_plus.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace max_plus::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, SSVM_LANES> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
using Lanes = hn::Vec<decltype(tag)>;

template <std::size_t Lines, class Sources>
HWY_INLINE void step_lines(const Sources& sources, const double* from, const ssvm::Table& pairs, std::size_t first,
                           const double* added, double* out) {
  constexpr std::size_t vectors = Lines * SSVM_LANES / lanes;
  Lanes best[vectors];
  for (Lanes& value : best) value = hn::Set(tag, ssvm::forbidden);
  for (const std::size_t a : sources) {
    const Lanes reached = hn::Set(tag, from[a]);
    for (std::size_t v = 0; v < vectors; ++v) {
      best[v] = hn::Max(best[v], hn::Add(reached, hn::LoadU(tag, pairs.row(a) + first + v * lanes)));
    }
  }
  for (std::size_t v = 0; v < vectors; ++v) {
    const std::size_t at = first + v * lanes;
    hn::StoreU(added != nullptr ? hn::Add(best[v], hn::LoadU(tag, added + at)) : best[v], tag, out + at);
  }
}

template <class Sources>
HWY_INLINE void step_row(const Sources& sources, const double* from, const ssvm::Table& pairs, std::size_t states,
                         const double* added, double* out) {
  for (std::size_t first = 0; first < states; first += 4 * std::size_t{SSVM_LANES}) {
    switch ((states - first + SSVM_LANES - 1) / SSVM_LANES) {
      case 1:
        return step_lines<1>(sources, from, pairs, first, added, out);
      case 2:
        return step_lines<2>(sources, from, pairs, first, added, out);
      case 3:
        return step_lines<3>(sources, from, pairs, first, added, out);
      default:
        step_lines<4>(sources, from, pairs, first, added, out);
    }
  }
}

/// The table itself if its rows are padded, or else a copy with room for a vector to read past its end.
ssvm::Table with_room(const ssvm::Table& pairs, std::size_t states) {
  if (pairs.stride % SSVM_LANES == 0) return pairs;
  thread_local std::vector<double> copy;
  copy.assign(pairs.data, pairs.row(states - 1) + states);
  copy.resize(copy.size() + SSVM_LANES);
  return ssvm_table{copy.data(), pairs.stride};
}

void forward_rows(const ssvm::Potentials& phi, const ssvm::Table& unary, const ssvm::Table& best) {
  std::copy_n(unary.row(0), phi.states, best.row(0));
  if (phi.parts < 2) return;
  // What is read past any other table lies in the next one, or in the room that the host leaves after small ones.
  const ssvm::Table last = phi.pairs(phi.parts - 2);
  const ssvm::Table roomy_last = with_room(last, phi.states);
  for (std::size_t t = 1; t < phi.parts; ++t) {
    const ssvm::Table pairs = phi.pairs(t - 1);
    step_row(std::views::iota(std::size_t{0}, phi.states), best.row(t - 1),
             pairs.data == last.data ? roomy_last : pairs, phi.states, unary.row(t), best.row(t));
  }
}

void step_from(std::span<const std::uint32_t> sources, const double* from, const ssvm::Table& pairs, std::size_t states,
               double* out) {
  step_row(sources, from, pairs, states, nullptr, out);
}

double spread_of(std::span<const double> values) {
  Lanes lowest = hn::Zero(tag);
  Lanes highest = lowest;
  for (std::size_t i = 0; i < values.size(); i += hn::Lanes(tag)) {
    lowest = hn::Min(lowest, hn::LoadU(tag, &values[i]));
    highest = hn::Max(highest, hn::LoadU(tag, &values[i]));
  }
  return hn::GetLane(hn::MaxOfLanes(tag, highest)) - hn::GetLane(hn::MinOfLanes(tag, lowest));
}

}  // namespace max_plus::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace max_plus {

HWY_EXPORT(forward_rows);
HWY_EXPORT(step_from);
HWY_EXPORT(spread_of);

void forward(const ssvm::Potentials& phi, const ssvm::Table& unary, const ssvm::Table& best) {
  if (phi.states > 1) return HWY_DYNAMIC_DISPATCH(forward_rows)(phi, unary, best);
  // A single column is not padded.
  best(0, 0) = unary(0, 0);
  for (std::size_t t = 1; t < phi.parts; ++t) best(t, 0) = best(t - 1, 0) + phi.pair(t - 1, 0, 0) + unary(t, 0);
}

void step(std::span<const std::uint32_t> sources, const double* from, const ssvm::Table& pairs, std::size_t states,
          double* out) {
  HWY_DYNAMIC_DISPATCH(step_from)(sources, from, pairs, states, out);
}

double spread(std::span<const double> values) { return HWY_DYNAMIC_DISPATCH(spread_of)(values); }

}  // namespace max_plus
#endif
