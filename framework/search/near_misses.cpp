#include "search/near_misses.hpp"

#include <algorithm>
#include <utility>

namespace ssvm {
namespace {

/// A smaller example rests on so few outputs that the oracle soon shows them all.
constexpr std::size_t fewest_parts = 16;
/// Each costs a row of the working set's Gram matrix.
constexpr std::size_t most_outputs = 64;
/// k mistakes give a normal of squared length about k³, so the dual gains most from this many times the floor.
constexpr double best_violation = 3;
/// A choice gets one more rival for so many states, each of which costs its search far less than a constraint does.
constexpr std::size_t states_per_rival = 100;
constexpr std::size_t most_rivals = 16;

}  // namespace

/// The best wrong state of each part, with the truth in all others; the highest gain comes first.
void NearMisses::rank_mistakes(const Potentials& phi) {
  gains_.resize(phi.parts * phi.states);
  const Table gain(ssvm_table{gains_.data(), phi.states});
  for (std::size_t part = 0; part < phi.parts; ++part) std::copy_n(phi.unary.row(part), phi.states, gain.row(part));
  for (std::size_t e = 0; e < phi.edge_count; ++e) {
    const auto [from, to] = phi.edge(e);
    for (std::size_t state = 0; state < phi.states; ++state) {
      gain(from, state) += phi.pair(e, state, phi.truth[to]);
      gain(to, state) += phi.pair(e, phi.truth[from], state);
    }
  }
  mistakes_.clear();
  for (std::size_t part = 0; part < phi.parts; ++part) {
    const double right = gain(part, phi.truth[part]);
    gain(part, phi.truth[part]) = forbidden;
    const double* const best = std::max_element(gain.row(part), gain.row(part + 1));
    if (*best - right > -1)
      mistakes_.push_back({*best - right, part, static_cast<std::int32_t>(best - gain.row(part))});
  }
  std::ranges::sort(mistakes_, std::greater(), &Mistake::gain);
}

void NearMisses::find(ScoredExample& example, ConstOutput found, double floor, const ConstraintSink& take) {
  if (!example.kind().is_factor_graph()) return;
  if (found.size() == 1) find_rivals(example, found[0], floor, take);
  if (found.size() >= fewest_parts && example.problem().method.rescaling == SSVM_SLACK)
    find_mistakes(example, floor, take);
}

bool NearMisses::offer(ScoredExample& example, double floor, const ConstraintSink& take) {
  if (!example.allows(output_)) return true;
  example.constraint(output_, example.loss(output_), constraint_);
  if (!(constraint_.violation(example.query().scores) > floor)) return false;
  take(constraint_);
  return true;
}

/// The states of the highest scores.
void NearMisses::find_rivals(ScoredExample& example, std::int32_t found, double floor, const ConstraintSink& take) {
  const Potentials phi(example.query().task, example.query().potentials);
  const std::size_t wanted = std::min<std::size_t>(phi.states / states_per_rival, most_rivals);
  if (wanted == 0) return;
  mistakes_.assign(wanted, {forbidden, 0, found});
  for (std::int32_t state = 0; std::cmp_less(state, phi.states); ++state) {
    const double score = phi.unary(0, state);
    if (!(score > mistakes_.back().gain) || state == found || state == phi.truth[0]) continue;
    mistakes_.pop_back();
    mistakes_.insert(std::ranges::upper_bound(mistakes_, score, std::greater(), &Mistake::gain), {score, 0, state});
  }
  for (const Mistake& rival : mistakes_) {
    output_.assign(1, rival.state);
    if (rival.state == found || !offer(example, floor, take)) return;
  }
}

/// Outputs that are wrong in different parts.
void NearMisses::find_mistakes(ScoredExample& example, double floor, const ConstraintSink& take) {
  const Potentials phi(example.query().task, example.query().potentials);
  rank_mistakes(phi);
  auto next = mistakes_.begin();
  for (std::size_t outputs = 0; outputs < most_outputs && next != mistakes_.end(); ++outputs) {
    // Take mistakes while they raise the violation, were the loss their number.
    output_.assign(phi.truth.begin(), phi.truth.end());
    for (double count = 0, margin = 1; next != mistakes_.end(); ++next, ++count) {
      if (margin + (count + 1) * next->gain <= 0 || count * margin > best_violation * floor) break;
      margin += next->gain;
      output_[next->part] = next->state;
    }
    if (!offer(example, floor, take)) return;
  }
}

}  // namespace ssvm
