#include "search/count_search.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace ssvm {
namespace {

/// Past so many probes the search stops, and what it left unexplored stays in its bound.
constexpr std::size_t budget = 1000;
/// A bound this near the best output, in shares of the scores and the loss, is not worth another probe.
constexpr double count_tolerance = 1e-11;
/// A slope of so many times the scores makes an argmax take any further item that it can.
constexpr double irresistible = 1e4;

}  // namespace

double CountSearch::run(ScoredExample& example, Oracle& oracle, const Violation& violation) {
  example_ = &example;
  oracle_ = &oracle;
  violation_ = violation;
  truth_ = example.task().truth;
  restrictions_.clear();
  best_.clear();
  best_violation_ = violation.floor;
  open_bound_ = 0;
  probes_left_ = budget;
  Branch all{std::vector((example.task().parts + 1) * (truth_.size() + 1), HUGE_VAL)};
  if (!probe(slopes_at({1, std::min<std::size_t>(1, truth_.size())}, all), all))
    example.problem().oracle.blame("it found no output, where there is one");
  explore(std::move(all));
  return std::max(best_violation_, open_bound_);
}

void CountSearch::explore(Branch branch) {
  const double size = 1 + std::abs(violation_.truth_score);
  for (std::set<std::size_t> aimed_at;;) {
    const auto [counts, bound] = most_promising(branch);
    const double loss = Table(violation_.table)(counts.extra, counts.missed);
    const bool is_close =
        bound <= best_violation_ + count_tolerance * (violation_.rescaling == SSVM_SLACK ? loss * size : loss + size);
    if (is_close || probes_left_ == 0) {
      open_bound_ = std::max(open_bound_, bound);
      return;
    }
    if (!aimed_at.insert(place_of(counts)).second) break;
    if (!probe(slopes_at(counts, branch), branch)) return;
  }
  std::optional<std::int32_t> item = item_to_split_by(branch);
  if (!item) {
    // All items of the latest output are required, so any other output has more.
    probe({irresistible * size, -irresistible * size}, branch);
    item = item_to_split_by(branch);
  }
  if (!item) return;
  for (const bool is_required : {true, false}) {
    restrictions_.push_back({Restriction::any_part, *item, is_required});
    explore({branch.ceilings});
    restrictions_.pop_back();
  }
}

std::pair<Counts, double> CountSearch::most_promising(const Branch& branch) const {
  Counts least;
  std::size_t most_missed = truth_.size();
  for (const Restriction& restriction : restrictions_) {
    const bool is_true = std::ranges::binary_search(truth_, restriction.state);
    if (is_true && restriction.required) --most_missed;
    if (is_true && !restriction.required) ++least.missed;
    if (!is_true && restriction.required) ++least.extra;
  }
  const Violation violation(violation_);
  const std::size_t parts = example_->task().parts;
  std::pair<Counts, double> best{{}, -HUGE_VAL};
  for (std::size_t missed = least.missed; missed <= most_missed; ++missed) {
    for (std::size_t extra = least.extra; extra + truth_.size() - missed <= parts; ++extra) {
      const double bound = violation(Table(violation.table)(extra, missed), branch.ceilings[place_of({extra, missed})]);
      if (extra + missed > 0 && bound > best.second) best = {{extra, missed}, bound};
    }
  }
  return best;
}

CountSearch::Slopes CountSearch::slopes_at(Counts counts, const Branch& branch) const {
  const Table losses(violation_.table);
  const auto [extra, missed] = counts;
  const Counts below{extra - std::min<std::size_t>(extra, 1), missed - std::min<std::size_t>(missed, 1)};
  const Counts above{std::min(extra + 1, example_->task().parts), std::min(missed + 1, truth_.size())};
  const auto slope = [](double rise, std::size_t run) { return run > 0 ? rise / static_cast<double>(run) : 0; };
  // Under slack rescaling, a unit of loss is worth margin / loss units of score, where the product is the best so far.
  double worth = 1;
  if (const double loss = losses(extra, missed); violation_.rescaling == SSVM_SLACK && loss > 0) {
    const double highest_margin = 1 + branch.ceilings[place_of(counts)] - violation_.truth_score;
    worth = (best_violation_ > 0 ? best_violation_ / loss : std::clamp(highest_margin, 0.0, 1.0)) / loss;
  }
  return {worth * slope(losses(above.extra, missed) - losses(below.extra, missed), above.extra - below.extra),
          worth * slope(losses(extra, above.missed) - losses(extra, below.missed), above.missed - below.missed)};
}

bool CountSearch::probe(Slopes slopes, Branch& branch) {
  if (probes_left_ > 0) --probes_left_;
  if (example_->problem().hurry.is_requested()) probes_left_ = 0;
  bonus_.assign(example_->task().states, slopes.extra);
  for (const std::int32_t item : truth_) bonus_[item] = -slopes.missed;
  if (!oracle_->try_argmax(*example_, {1, {bonus_.data(), bonus_.size()}}, restrictions_, found_)) return false;
  const double score = example_->score(found_);
  if (!std::isfinite(score)) throw std::overflow_error("the scores overflowed or are NaN");
  const Counts own = count_errors(example_->task(), found_);
  for (std::size_t extra = 0; extra <= example_->task().parts; ++extra) {
    for (std::size_t missed = 0; missed <= truth_.size(); ++missed) {
      const double drop = slopes.extra * (static_cast<double>(extra) - static_cast<double>(own.extra)) +
                          slopes.missed * (static_cast<double>(missed) - static_cast<double>(own.missed));
      double& ceiling = branch.ceilings[place_of({extra, missed})];
      ceiling = std::min(ceiling, score - drop);
    }
  }
  if (const double value = Violation(violation_)(Table(violation_.table)(own.extra, own.missed), score);
      value > best_violation_) {
    best_violation_ = value;
    best_ = found_;
  }
  if (found_ != branch.latest) branch.earlier = std::exchange(branch.latest, found_);
  return true;
}

/// A bound is loose between two outputs, so an item that parts the last two is best.
std::optional<std::int32_t> CountSearch::item_to_split_by(const Branch& branch) const {
  const ConstOutput latest = output_of(branch.latest.data(), branch.latest.size());
  const ConstOutput other = branch.earlier.empty() ? truth_ : output_of(branch.earlier.data(), branch.earlier.size());
  std::vector<std::int32_t> items;
  std::ranges::set_symmetric_difference(latest, other, std::back_inserter(items));
  items.insert(items.end(), latest.begin(), latest.end());
  const auto is_free = [&](std::int32_t item) {
    return std::ranges::count(restrictions_, item, &Restriction::state) == 0;
  };
  const auto free = std::ranges::find_if(items, is_free);
  return free != items.end() ? std::optional(*free) : std::nullopt;
}

}  // namespace ssvm
