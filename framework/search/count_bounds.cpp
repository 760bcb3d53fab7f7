#include "search/count_bounds.hpp"

#include <algorithm>
#include <array>

namespace ssvm {
namespace {

using Triple = std::array<double, 3>;

double inner(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Triple cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// normal · (slope for extra, slope for missed, ceiling) ≥ least.
struct Inequality {
  Triple normal;
  double least;
};

/// The rows of the inverse of the matrix whose columns are the normals.
std::array<Triple, 3> inverse_of(const std::array<Inequality, 3>& basis) {
  std::array rows{cross(basis[1].normal, basis[2].normal), cross(basis[2].normal, basis[0].normal),
                  cross(basis[0].normal, basis[1].normal)};
  const double determinant = inner(rows[0], basis[0].normal);
  for (Triple& row : rows) {
    for (double& entry : row) entry /= determinant;
  }
  return rows;
}

}  // namespace

void CountedLosses::select(const ScoredExample& example) {
  loss_ = &example.problem().loss;
  true_items_ = example.task().truth.size();
  most_items_ = example.task().parts;
  const auto [known, is_new] = known_to_rise_.try_emplace({true_items_, most_items_}, false);
  if (is_new) known->second = find_if_rising();
  is_rising_ = known->second;
}

bool CountedLosses::find_if_rising() const {
  std::vector<double> with_fewer_extra(true_items_ + 1);
  for (std::size_t extra = 0; extra <= most_items_; ++extra) {
    double with_fewer_missed = 0;
    for (std::size_t missed = 0; missed <= true_items_; ++missed) {
      const double loss = (*this)({extra, missed});
      if (loss < with_fewer_missed || loss < with_fewer_extra[missed]) return false;
      with_fewer_missed = loss;
      with_fewer_extra[missed] = loss;
    }
  }
  return true;
}

Slopes CountedLosses::slopes_at(Counts counts) const {
  const auto [extra, missed] = counts;
  const Counts below{extra - std::min<std::size_t>(extra, 1), missed - std::min<std::size_t>(missed, 1)};
  const Counts above{std::min(extra + 1, most_items_), std::min(missed + 1, true_items_)};
  const auto slope = [&](Counts from, Counts to, std::size_t run) {
    return run > 0 ? ((*this)(to) - (*this)(from)) / static_cast<double>(run) : 0;
  };
  return {slope({below.extra, missed}, {above.extra, missed}, above.extra - below.extra),
          slope({extra, below.missed}, {extra, above.missed}, above.missed - below.missed)};
}

CountBounds::CountBounds(const CountedLosses& losses, const Violation& violation, const std::vector<Ceiling>& ceilings,
                         Counts least, Counts most)
    : losses_(losses), violation_(violation), ceilings_(ceilings) {
  offer({least, most});
}

/// Keeps the box, with its bound brought up to date, unless it has no output but the truth.
void CountBounds::offer(Box box) {
  const auto [most_items, true_items] = losses_.most();
  if (box.low.extra + true_items - box.high.missed > most_items || box.high.extra + box.high.missed == 0) return;
  for (const Ceiling& ceiling : std::span(ceilings_).subspan(box.ceilings_seen)) {
    const Counts highest_corner{ceiling.slopes.extra > 0 ? box.low.extra : box.high.extra,
                                ceiling.slopes.missed > 0 ? box.low.missed : box.high.missed};
    box.score = std::min(box.score, ceiling.at(highest_corner));
  }
  box.ceilings_seen = ceilings_.size();
  const double loss = box.low == box.high ? losses_(box.high) : losses_.at_most(box.high);
  // Under slack rescaling, no loss makes a violation of a margin that is not positive.
  if (violation_.rescaling == SSVM_SLACK && violation_(1, box.score) <= 0) return;
  box.bound = violation_(loss, box.score);
  boxes_.push(box);
}

CountBounds::Peak CountBounds::highest(double enough) {
  while (!boxes_.empty()) {
    const Box box = boxes_.top();
    const bool is_stale = box.ceilings_seen < ceilings_.size();
    if (box.bound <= enough || (!is_stale && box.low == box.high)) return {box.high, box.score, box.bound};
    boxes_.pop();
    if (is_stale) {
      offer(box);
      continue;
    }
    const bool is_wide = box.high.extra - box.low.extra > box.high.missed - box.low.missed;
    std::size_t Counts::* const side = is_wide ? &Counts::extra : &Counts::missed;
    Box lower{box.low, box.high};
    Box upper = lower;
    lower.high.*side = (box.low.*side + box.high.*side) / 2;
    upper.low.*side = lower.high.*side + 1;
    offer(lower);
    offer(upper);
  }
  return {};
}

// A linear programme in three variables, by the dual simplex method. Any slopes give a true ceiling, so rounding can
// only cost time.
Facet::Facet(std::span<const Ceiling> found, Counts aim, Slopes centre, double radius) {
  constexpr int most_pivots = 50;
  constexpr double negligible = 1e-12;
  std::vector<Inequality> all{{{1, 0, 0}, centre.extra - radius},
                              {{-1, 0, 0}, -centre.extra - radius},
                              {{0, 1, 0}, centre.missed - radius},
                              {{0, -1, 0}, -centre.missed - radius}};
  for (const Ceiling& output : found) {
    all.push_back({{static_cast<double>(aim.extra) - static_cast<double>(output.counts.extra),
                    static_cast<double>(aim.missed) - static_cast<double>(output.counts.missed), 1},
                   output.score});
  }
  const Triple& last = all.back().normal;
  std::array basis{all[last[0] > 0 ? 1 : 0], all[last[1] > 0 ? 3 : 2], all.back()};
  for (int pivot = 0; pivot < most_pivots; ++pivot) {
    const std::array<Triple, 3> inverse = inverse_of(basis);
    const auto weight = [&](std::size_t i) { return inverse[i][2]; };
    Triple corner{};
    for (std::size_t i = 0; i < basis.size(); ++i) {
      for (std::size_t k = 0; k < corner.size(); ++k) corner[k] += basis[i].least * inverse[i][k];
    }
    slopes = {corner[0], corner[1]};
    score = corner[2];
    const auto shortfall = [&](const Inequality& one) { return one.least - inner(one.normal, corner); };
    const Inequality& entering = *std::ranges::max_element(all, {}, shortfall);
    if (shortfall(entering) <= negligible * (1 + std::abs(score))) return;
    const auto room = [&](std::size_t i) {
      const double rate = inner(inverse[i], entering.normal);
      return rate > negligible ? weight(i) / rate : HUGE_VAL;
    };
    const std::size_t leaving = std::ranges::min({0UL, 1UL, 2UL}, {}, room);
    if (std::isinf(room(leaving))) return;
    basis[leaving] = entering;
  }
}

}  // namespace ssvm
