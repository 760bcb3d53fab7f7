#include "search/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "scoring/simd.hpp"
#include "support/error.hpp"

namespace ssvm {

using Kind = Method::Kind;

namespace {

/// A factor graph of up to so many parts is searched exactly, whatever the leeway.
constexpr std::size_t most_exact_parts = 12;
/// Beyond so many, it does not pay to count mistakes along edges.
constexpr std::size_t most_counted_parts = 40;
/// The oracles that are not always exact serve large graphs, which can afford few calls for one search.
constexpr std::size_t parts_of_all_probes = 500'000;
constexpr std::size_t fewest_probes = 8;

}  // namespace

void Search::fail_here(const PluginError& error) const { fail("{} (at {})", error.what(), example_.where()); }

double Search::best(std::span<const Restriction> restrictions, Bonus bonus) try {
  return oracle_.argmax(example_, bonus, restrictions, output_);
} catch (const PluginError& error) {
  fail_here(error);
}

bool Search::best_if_any(std::span<const Restriction> restrictions, Bonus bonus) try {
  return oracle_.try_argmax(example_, bonus, restrictions, output_);
} catch (const PluginError& error) {
  fail_here(error);
}

/// An oracle that counts mistakes along edges takes time quadratic in the parts, where branching does not.
Method Search::method_here() const {
  const Problem& problem = example_.problem();
  const Case task = example_.task();
  if (example_.has_weighted_parts()) {
    const ssvm_rescaling rescaling = problem.method.rescaling;
    return {rescaling == SSVM_SLACK ? Kind::branching : Kind::added_costs, rescaling, SSVM_PER_PART};
  }
  const bool counts_mistakes = problem.method.rescaling == SSVM_SLACK && problem.method.kind == Kind::native &&
                               problem.method.form == SSVM_BY_MISTAKES;
  const bool may_branch = problem.loss.loss().per_part != nullptr && !problem.features.has(SSVM_NO_POTENTIALS);
  if (counts_mistakes && may_branch && task.edge_count > 0 && task.parts > most_counted_parts)
    return {Kind::branching, SSVM_SLACK, SSVM_PER_PART};
  return problem.method;
}

Separation Search::most_violated(Violator incumbent, double leeway, double score_error) try {
  method_ = method_here();
  const bool is_cheap = example_.task().parts <= most_exact_parts && example_.kind().is_factor_graph();
  leeway_ = is_cheap ? 0 : leeway;
  truth_score_ = example_.score(example_.task().truth) - score_error;
  losses_ = example_.loss_table(method_.form);
  loss_offset_ = 0;
  if (method_.form == SSVM_PER_ITEM) {
    for (const std::int32_t item : example_.task().truth) loss_offset_ -= losses_.data[item];
  }
  const Incumbent known(incumbent, method_.rescaling, truth_score_);
  floor_ = incumbent.violation + known.rounding();
  runners_up_.clear();
  const Separation found = search_by_method(known);
  if (!std::isfinite(found.violation + truth_score_)) fail_on_overflow(found);
  return known.against(found);
} catch (const PluginError& error) {
  fail_here(error);
}

/// The plugin is to blame if the scores are finite by their terms.
void Search::fail_on_overflow(const Separation& found) {
  const ConstOutput truth = example_.task().truth;
  const double by_terms = example_.score_of_terms(truth) + example_.score_of_terms(found.is_new ? output_ : truth);
  if (std::isfinite(by_terms)) example_.problem().features.blame("its potentials hold NaN or infinity");
  throw std::overflow_error("the scores overflowed");
}

Separation Search::search_by_method(const Incumbent& incumbent) {
  if (method_.kind == Kind::native || method_.kind == Kind::added_costs) return search_once(incumbent);
  if (method_.kind == Kind::counting) return search_counts(incumbent.violator());
  return search_slack(incumbent.violator());
}

Separation Search::search_once(const Incumbent& incumbent) {
  // A floor just under the incumbent obliges the oracle to find it or better, which is checked below.
  const double floor = std::max(incumbent.violator().violation - incumbent.rounding(), 0.0);
  const Violation violation({method_.rescaling, truth_score_, floor, method_.form, losses_, nullptr, nullptr});
  const double claimed = method_.kind == Kind::native
                             ? oracle_.most_violated(example_, 1, violation, output_)
                             : oracle_.argmax(example_, {1, losses_}, {}, output_) + loss_offset_ - truth_score_;
  const double loss = example_.loss(output_);
  const Violator found{loss, violation(loss, example_.score(output_))};
  if (!std::isfinite(found.violation)) return {found, true, found.violation};
  return {found, true, incumbent.bound_after(example_.problem().oracle, found, claimed)};
}

Separation Search::search_slack(Violator incumbent) {
  const Case task = example_.task();
  SlackSearch::Options options;
  if (example_.problem().oracle.oracle().guarantee != SSVM_EXACT)
    options.most_probes = std::clamp(parts_of_all_probes / task.parts, fewest_probes, options.most_probes);
  options.may_split = method_.kind == Kind::branching;
  options.leeway = leeway_;
  if (options.may_split) {
    const auto [least, most] = simd::sizes(losses_, example_.rows(), task.states);
    if (most == 0) return {};
    options.least_loss = least;
    options.stepped = least == most;
  }
  const double margin = incumbent.loss > 0 ? incumbent.violation / incumbent.loss : 0;
  const double bound = slack_search_.run(*this, options, {incumbent.loss, margin});
  const SlackSearch::Candidate* const better = slack_search_.improvement();
  if (better == nullptr) return {incumbent, false, bound};
  output_ = better->output;
  return {{better->loss, better->product()}, true, bound};
}

Separation Search::search_counts(Violator incumbent) {
  const Method& method = example_.problem().method;
  const Violation violation(
      {method.rescaling, truth_score_, incumbent.violation, method.form, losses_, nullptr, nullptr});
  const double bound = count_search_.run(example_, oracle_, violation, leeway_);
  const States* const better = count_search_.improvement();
  if (better == nullptr) return {incumbent, false, bound};
  output_ = *better;
  const double loss = example_.loss(output_);
  return {{loss, violation(loss, example_.score(output_))}, true, bound};
}

Restriction Search::telling_apart(ConstOutput left, ConstOutput right) const {
  return example_.kind().telling_apart(left, right, example_.task().truth);
}

std::vector<Restriction> Search::differences(ConstOutput left, ConstOutput right) const {
  std::vector<Restriction> requirements;
  // Only an exact search can show that no output meets the restrictions.
  if (example_.problem().oracle.oracle().guarantee != SSVM_EXACT) return requirements;
  const ConstOutput elements = example_.kind().elements(left);
  for (std::size_t place = 0; place < elements.size(); ++place) {
    const Restriction requirement = example_.kind().restriction(place, elements[place], true);
    if (!requirement.is_met_by(right)) requirements.push_back(requirement);
  }
  return requirements;
}

double Search::probe(double lambda, std::span<const Restriction> restrictions, const SlackSearch::Point* known,
                     SlackSearch::Candidate& found) {
  double claimed = 0;  // on score + λΔ
  if (known == nullptr && !restrictions.empty()) {
    if (!oracle_.try_argmax(example_, {lambda, losses_}, restrictions, found.output)) return -HUGE_VAL;
  } else if (method_.kind == Kind::branching || lambda == 0) {
    claimed = oracle_.argmax(example_, {lambda, losses_}, restrictions, found.output) + lambda * loss_offset_;
  } else {
    const ssvm_violation violation{SSVM_MARGIN, 0, -HUGE_VAL, method_.form, losses_, nullptr, nullptr};
    claimed = lambda * oracle_.most_violated(example_, 1 / lambda, violation, found.output);
  }
  found.loss = example_.loss(found.output);
  found.margin = 1 + example_.score(found.output) - truth_score_;
  if (!std::isfinite(found.margin)) throw std::overflow_error("the scores overflowed or are NaN");
  if (found.product() > floor_ && std::ranges::count(runners_up_, found.output) == 0)
    runners_up_.push_back(found.output);
  const double height = found.height(lambda);
  const double known_height = known != nullptr ? known->height(lambda) : -HUGE_VAL;
  // A margin is in units of the 1 that it is measured from, whatever the scale of the loss.
  const double size = 1 + std::abs(truth_score_) + std::abs(found.margin) + lambda * found.loss;
  return trusted_bound(example_.problem().oracle, height, 1 + claimed - truth_score_, known_height, size);
}

void Search::constraint(const Separation& found, Constraint& result) {
  example_.constraint(output_, found.loss, result);
  example_.require_true_loss(method_.form, losses_, output_, found.loss, noise);
  // Only a factor graph's score comes from its potentials. Any other comes from its terms, as the constraint does.
  if (!example_.kind().is_factor_graph()) return;
  const ssvm_scores& scores = example_.query().scores;
  double size = Incumbent({}, method_.rescaling, truth_score_).size_of(found);
  for (std::size_t i = 0; i < result.entries.size(); ++i) {
    size += std::abs(result.coefficients[i] * result.entries[i].in(scores));
  }
  if (std::abs(result.violation(scores) - found.violation) > noise * size) {
    example_.problem().features.blame("an output's score by its potentials is not w . Psi by its terms");
  }
}

void Search::runners_up(const ConstraintSink& take) {
  if (example_.problem().method.rescaling != SSVM_SLACK) return;
  for (const States& y : runners_up_) {
    if (y == output_) continue;
    example_.constraint(y, example_.loss(y), runner_up_);
    take(runner_up_);
  }
}

void Search::near_misses(const ConstraintSink& take) { near_misses_.find(example_, output_, floor_, take); }

bool Search::find_mistake(Constraint& result) {
  best();
  if (example_.mistakes(output_) == 0) return false;
  example_.constraint(output_, 1, result);
  result.offset = example_.loss(output_);
  return true;
}

bool Search::is_clear_of_margin(double to_spare) {
  const Problem& problem = example_.problem();
  const Case task = example_.task();
  const bool has_costs = task.parts == 1 || problem.loss.loss().per_part != nullptr;
  if (!has_costs || !example_.kind().is_factor_graph() || problem.oracle.oracle().guarantee != SSVM_EXACT) return false;
  const Bonus costs{1, example_.loss_table(SSVM_PER_PART)};
  const double to_stay_under = example_.score(task.truth) - to_spare;
  for (std::size_t part = 0; part < task.parts; ++part) {
    if (is_hurried()) return false;
    const std::array is_wrong_here{Restriction{part, task.truth[part], false}};
    if (!best_if_any(is_wrong_here, costs)) continue;
    if (example_.loss(output_) + example_.score(output_) > to_stay_under) return false;
  }
  return true;
}

}  // namespace ssvm
