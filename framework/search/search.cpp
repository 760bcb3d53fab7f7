#include "search/search.hpp"

#include <algorithm>
#include <cmath>

#include "scoring/simd.hpp"
#include "support/error.hpp"

namespace ssvm {

using Kind = Method::Kind;

namespace {

/// Relative differences below this may be rounding; a plugin is blamed only for larger ones.
constexpr double noise = 1e-7;
/// An output must beat the incumbent by this share of its size to be worth a constraint.
constexpr double least_progress = 1e-13;
/// An example of up to so many parts is searched exactly, whatever the leeway.
constexpr std::size_t most_exact_parts = 12;
/// Beyond so many, it does not pay to count mistakes along edges.
constexpr std::size_t most_counted_parts = 40;

}  // namespace

/// The size of the numbers that a violation is summed from, which scales with the loss as the violation does.
double Search::size_of(Violator violator) const {
  const double loss = std::abs(violator.loss);
  const double score = std::abs(truth_score_);
  const bool is_slack = example_.problem().method.rescaling == SSVM_SLACK;
  return std::abs(violator.violation) + loss + (is_slack ? loss * score : score);
}

double Search::trusted_bound(double found, double claimed, double known, double size) const {
  const Instance& oracle = example_.problem().oracle;
  const ssvm_guarantee guarantee = oracle.oracle().guarantee;
  if (guarantee == SSVM_APPROXIMATE) return HUGE_VAL;
  if (guarantee == SSVM_EXACT) {
    if (found < known - noise * size) {
      oracle.blame(fmt::format("it claims to be exact, but its output ({:.9g}) is beaten by a known one ({:.9g})",
                               found, known));
    }
    return found;
  }
  const double reached = std::max(found, known);
  if (!(claimed >= reached - noise * size)) {
    oracle.blame(fmt::format("its upper bound ({:.9g}) is beaten by a known output ({:.9g})", claimed, reached));
  }
  return std::max(claimed, reached);
}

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
  const bool counts_mistakes = problem.method.rescaling == SSVM_SLACK && problem.method.kind == Kind::native &&
                               problem.method.form == SSVM_BY_MISTAKES;
  const bool may_branch = problem.loss.loss().per_part != nullptr && !problem.features.has(SSVM_NO_POTENTIALS);
  if (counts_mistakes && may_branch && task.edge_count > 0 && task.parts > most_counted_parts)
    return {Kind::branching, SSVM_SLACK, SSVM_PER_PART};
  return problem.method;
}

Separation Search::most_violated(Violator incumbent, double leeway, double handicap) try {
  method_ = method_here();
  leeway_ = example_.task().parts > most_exact_parts ? leeway : 0;
  const Method& method = method_;
  truth_score_ = example_.score(example_.task().truth) - handicap;
  losses_ = example_.loss_table(method.form);
  floor_ = incumbent.violation + noise * size_of(incumbent);
  runners_up_.clear();
  loss_offset_ = 0;
  for (const std::int32_t item : method.form == SSVM_PER_ITEM ? example_.task().truth : ConstOutput())
    loss_offset_ -= losses_.data[item];
  const bool is_one_call = method.kind == Kind::native || method.kind == Kind::added_costs;
  Separation found = is_one_call                     ? search_once(incumbent)
                     : method.kind == Kind::counting ? search_counts(incumbent)
                                                     : search_slack(incumbent);
  if (!std::isfinite(found.violation + truth_score_)) {
    const Case task = example_.task();
    if (std::isfinite(example_.score_of_terms(task.truth) +
                      example_.score_of_terms(found.is_new ? output_ : task.truth))) {
      example_.problem().features.blame("its potentials hold NaN or infinity");
    }
    throw std::overflow_error("the scores overflowed");
  }
  found.is_new = found.is_new && found.violation > incumbent.violation + least_progress * size_of(found);
  const double bound = std::max(found.bound, incumbent.violation);
  return {found.is_new ? found : incumbent, found.is_new, bound};
} catch (const PluginError& error) {
  fail_here(error);
}

Separation Search::search_once(Violator incumbent) {
  const Method& method = method_;
  // A floor just under the incumbent obliges the oracle to find it or better, which is checked below.
  const double floor = std::max(incumbent.violation - noise * size_of(incumbent), 0.0);
  const Violation violation({method.rescaling, truth_score_, floor, method.form, losses_, nullptr, nullptr});
  const double claimed = method.kind == Kind::native
                             ? oracle_.most_violated(example_, 1, violation, output_)
                             : oracle_.argmax(example_, {1, losses_}, {}, output_) + loss_offset_ - truth_score_;
  const double loss = example_.loss(output_);
  const double value = violation(loss, example_.score(output_));
  if (!std::isfinite(value)) return {{loss, value}, true, value};
  const double size = size_of(incumbent) + size_of({loss, value});
  // ξ ≥ 0 stands for the truth, which a restricted search (of projective trees, say) may not reach.
  return {{loss, value}, true, trusted_bound(std::max(value, 0.0), std::max(claimed, 0.0), incumbent.violation, size)};
}

Separation Search::search_slack(Violator incumbent) {
  const Case task = example_.task();
  SlackSearch::Options options;
  options.exact = example_.problem().oracle.oracle().guarantee == SSVM_EXACT;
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
  const double bound = count_search_.run(example_, oracle_, violation);
  const States* const better = count_search_.improvement();
  if (better == nullptr) return {incumbent, false, bound};
  output_ = *better;
  const double loss = example_.loss(output_);
  return {{loss, violation(loss, example_.score(output_))}, true, bound};
}

Restriction Search::telling_apart(ConstOutput left, ConstOutput right) const {
  return example_.kind().telling_apart(left, right, example_.task().truth);
}

double Search::probe(double lambda, std::span<const Restriction> restrictions, const SlackSearch::Point* known,
                     SlackSearch::Candidate& found) {
  double claimed = 0;  // on score + λΔ
  if (method_.kind == Kind::branching || lambda == 0) {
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
  return trusted_bound(height, 1 + claimed - truth_score_, known_height, size);
}

void Search::constraint(const Separation& found, Constraint& result) {
  const Problem& problem = example_.problem();
  example_.constraint(output_, found.loss, result);

  const ssvm_scores& scores = example_.query().scores;
  double size = size_of(found);
  for (std::size_t i = 0; i < result.entries.size(); ++i) {
    size += std::abs(result.coefficients[i] * result.entries[i].in(scores));
  }
  if (std::abs(result.violation(scores) - found.violation) > noise * size) {
    problem.features.blame("an output's score by its potentials is not w . Psi by its terms");
  }
  const double declared = example_.loss_by_table(method_.form, losses_, output_);
  if (std::abs(declared - found.loss) > noise * std::abs(found.loss)) {
    problem.loss.blame(fmt::format("its value ({:.9g}) disagrees with its declared form {} ({:.9g})", found.loss,
                                   describe_forms(method_.form), declared));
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

}  // namespace ssvm
