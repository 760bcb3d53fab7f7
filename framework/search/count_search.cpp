#include "search/count_search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ssvm {
namespace {

/// Past so many probes the search stops, and what it left unexplored stays in its bound.
constexpr std::size_t budget = 1000;
/// A bound this near the best output, in shares of the scores and the loss, is not worth another probe.
constexpr double count_tolerance = 1e-11;
/// A slope of so many times the scores makes an argmax take any further item that it can.
constexpr double irresistible = 1e4;
/// Each time that the same counts are aimed at, the slopes may stray so many times further from the loss's.
constexpr double growth_of_radius = 4;
/// Rounding might otherwise keep a search at the same counts.
constexpr std::size_t most_aims = 30;

}  // namespace

double CountSearch::run(ScoredExample& example, Oracle& oracle, const Violation& violation, double leeway) {
  example_ = &example;
  oracle_ = &oracle;
  violation_ = violation;
  truth_ = example.task().truth;
  losses_.select(example);
  restrictions_.clear();
  ceilings_.clear();
  best_.clear();
  leeway_ = leeway;
  best_violation_ = violation.floor;
  best_loss_ = losses_({1, 0});
  open_bound_ = 0;
  probes_left_ = budget;
  Branch all{0};
  if (!probe(slopes_of_loss({{1, std::min<std::size_t>(1, truth_.size())}, HUGE_VAL}), all))
    example.problem().oracle.blame("it found no output, where there is one");
  explore(std::move(all));
  return std::max(best_violation_, open_bound_);
}

void CountSearch::explore(Branch branch) {
  if (settle(branch)) return;
  std::optional<std::int32_t> item = item_to_split_by(branch);
  if (!item) {
    // All items of the latest output are required, so any other output has more.
    const double steep = irresistible * size();
    probe({steep, -steep}, branch);
    item = item_to_split_by(branch);
  }
  if (!item) return;
  const std::size_t shared = ceilings_.size();
  for (const bool is_required : {true, false}) {
    restrictions_.push_back({Restriction::any_part, *item, is_required});
    explore({shared});
    restrictions_.pop_back();
    ceilings_.resize(shared);
  }
}

bool CountSearch::settle(Branch& branch) {
  CountBounds bounds = bounds_under_restrictions();
  std::map<Counts, std::size_t> aims;
  while (true) {
    const CountBounds::Peak peak = bounds.highest(good_enough());
    if (peak.bound <= good_enough() || probes_left_ == 0) {
      open_bound_ = std::max(open_bound_, peak.bound);
      return true;
    }
    Slopes slopes = slopes_of_loss(peak);
    const std::size_t earlier_aims = aims[peak.counts]++;
    if (earlier_aims == most_aims) return false;
    if (earlier_aims > 0) {
      const double steepness = std::abs(slopes.extra) + std::abs(slopes.missed);
      const double radius = std::min((steepness > 0 ? steepness : 1) * std::pow(growth_of_radius, earlier_aims - 1),
                                     irresistible * size());
      const Facet facet{std::span(ceilings_).subspan(branch.first_ceiling), peak.counts, slopes, radius};
      if (facet.score >= peak.score - count_tolerance * size()) return false;  // no plane is lower there
      slopes = facet.slopes;
    }
    if (!probe(slopes, branch)) return true;
  }
}

CountBounds CountSearch::bounds_under_restrictions() const {
  Counts least;
  Counts most = losses_.most();
  for (const Restriction& restriction : restrictions_) {
    const bool is_true = std::ranges::binary_search(truth_, restriction.state);
    if (is_true && restriction.required) --most.missed;
    if (is_true && !restriction.required) ++least.missed;
    if (!is_true && restriction.required) ++least.extra;
  }
  return {losses_, violation_, ceilings_, least, most};
}

double CountSearch::good_enough() const {
  const double scale = violation_.rescaling == SSVM_SLACK ? best_loss_ * size() : best_loss_ + size();
  return (1 + leeway_) * best_violation_ + count_tolerance * scale;
}

Slopes CountSearch::slopes_of_loss(const CountBounds::Peak& peak) const {
  // Under slack rescaling, a unit of loss is worth margin / loss units of score, where the product is the best so far.
  double worth = 1;
  if (const double loss = losses_(peak.counts); violation_.rescaling == SSVM_SLACK && loss > 0) {
    const double highest_margin = 1 + peak.score - violation_.truth_score;
    worth = (best_violation_ > 0 ? best_violation_ / loss : std::clamp(highest_margin, 0.0, 1.0)) / loss;
  }
  const Slopes slopes = losses_.slopes_at(peak.counts);
  return {worth * slopes.extra, worth * slopes.missed};
}

bool CountSearch::probe(Slopes slopes, Branch& branch) {
  if (probes_left_ > 0) --probes_left_;
  if (example_->problem().hurry.is_requested()) probes_left_ = 0;
  bonus_.assign(example_->task().states, slopes.extra);
  for (const std::int32_t item : truth_) bonus_[item] = -slopes.missed;
  if (!oracle_->try_argmax(*example_, {1, {bonus_.data(), bonus_.size()}}, restrictions_, found_)) return false;
  const double score = example_->score(found_);
  if (!std::isfinite(score)) throw std::overflow_error("the scores overflowed or are NaN");
  const Counts counts = count_errors(example_->task(), found_);
  ceilings_.push_back({counts, score, slopes});
  const double loss = losses_(counts);
  if (const double value = Violation(violation_)(loss, score); value > best_violation_) {
    best_violation_ = value;
    best_loss_ = loss;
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
