#include "checker/properties.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "checker/loss_forms.hpp"
#include "checker/marginals.hpp"
#include "checker/rivals.hpp"
#include "checker/samples.hpp"
#include "support/error.hpp"
#include "support/stopwatch.hpp"

namespace ssvm {
namespace {

/// What an output of this probability adds to the marginals.
std::vector<Marginal> marginals_of(const Case& task, ConstOutput y, double probability) {
  std::vector<Marginal> marginals;
  marginals.reserve(task.parts + task.edge_count);
  for (std::uint32_t part = 0; part < task.parts; ++part) marginals.push_back({0, part, y[part], 0, probability});
  for (std::uint32_t e = 0; e < task.edge_count; ++e)
    marginals.push_back({1, e, y[task.edge(e).from], y[task.edge(e).to], probability});
  return marginals;
}

}  // namespace

std::vector<States> Properties::tried(std::vector<States> outputs, const States& answer, bool are_all) {
  const auto others = outputs.size() - std::ranges::count(outputs, answer);
  evidence_.rivals += others;
  evidence_.exhaustive += are_all && others > 0 ? 1 : 0;
  has_all_outputs_ = are_all;
  return outputs;
}

std::vector<States> Properties::rivals(const States& answer) {
  Rivals found(search_, answer, random_);
  return tried(std::move(found.outputs), answer, found.are_all);
}

std::vector<States> Properties::any_outputs() {
  States y(example_.task().parts);
  for (std::int32_t& state : y) state = static_cast<std::int32_t>(random_.below(example_.task().states));
  return rivals(!example_.kind().has_items() && example_.allows(y) ? y : example_.truth());
}

States Properties::any_but(const States& y) {
  std::vector<States> others = Rivals(search_, y, random_).outputs;
  std::erase(others, y);
  return others.empty() ? y : others[random_.below(others.size())];
}

void Properties::scores() {
  for (const States& y : any_outputs()) {
    if (differs(example_.score(y), example_.score_of_terms(y))) {
      fail("{} scores {:.9g} by its potentials, but {:.9g} by its terms", describe(example_, y), example_.score(y),
           example_.score_of_terms(y));
    }
  }
}

void Properties::expected_terms() {
  for (const States& y : any_outputs()) {
    // A probability other than 1 shows whether the terms are multiplied by it.
    constexpr double probability = 0.25;
    const std::vector<Marginal> marginals = marginals_of(example_.task(), y, probability);
    const double expected = score_of(example_.expected_terms(marginals), example_.query().scores) / probability;
    if (differs(expected, example_.score_of_terms(y))) {
      fail("{} scores {:.9g} by its expected terms, but {:.9g} by its terms", describe(example_, y), expected,
           example_.score_of_terms(y));
    }
  }
}

void Properties::losses() {
  if (const double own = example_.loss(example_.task().truth); own != 0) fail("the truth costs {}", own);
  for (const States& y : any_outputs()) example_.loss(y);  // which throws if it is negative
}

void Properties::loss_forms() { require_agreeing_forms(example_, any_outputs()); }

/// Calls the search a few times over, since the first call pays for buffers.
template <class Call>
auto Properties::timed(const Call& call) {
  auto result = call();
  const Stopwatch stopwatch;
  for (int repeat = 0; repeat < 20 && stopwatch.seconds() < 1e-3; ++repeat, ++evidence_.searches) result = call();
  evidence_.seconds += stopwatch.seconds();
  return result;
}

/// `bound` is what the search has proved, if it is not exact.
template <class Value>
void Properties::require_best(const States& answer, const std::vector<States>& outputs, double bound, bool must_match,
                              const Value& value_of, double unit) {
  if (outputs.empty()) return;
  const States& best = *std::ranges::max_element(outputs, {}, value_of);
  if (!is_below(value_of(answer), value_of(best), unit)) return;
  if (must_match)
    fail("{}", describe_defeat(describe(example_, answer), value_of(answer), describe(example_, best), value_of(best)));
  if (example_.problem().oracle.oracle().guarantee != SSVM_APPROXIMATE && is_below(bound, value_of(best), unit))
    fail("its upper bound is {:.9g}, but {} is worth {:.9g}", bound, describe(example_, best), value_of(best));
  ++evidence_.missed;
}

void Properties::prediction() {
  const double bound = timed([&] { return search_.best(); });
  const States answer = search_.output();
  require_best(answer, rivals(answer), bound, is_exact(), [&](const States& y) { return example_.score(y); });
}

/// Forbids about half of the best output's states, but never those of one other output.
void Properties::forbidden_states() {
  search_.best();
  const States best = search_.output();
  const States spared = any_but(best);
  std::vector<Restriction> restrictions;
  for (std::size_t part = 0; part < best.size(); ++part) {
    const auto any_state = static_cast<std::int32_t>(random_.below(example_.task().states));
    for (const std::int32_t state : {best[part], any_state}) {
      if (state != spared[part] && (restrictions.empty() || random_.below(2) == 0))
        restrictions.push_back({part, state, false});
    }
  }
  const double bound = search_.best(restrictions);
  const States answer = search_.output();
  require_best(answer, rivals(answer), bound, is_exact(), [&](const States& y) {
    const auto is_met = [&](const Restriction& restriction) { return restriction.is_met_by(y); };
    return std::ranges::all_of(restrictions, is_met) ? example_.score(y) : forbidden;
  });
}

void Properties::forbidden_items() {
  search_.best();
  const States best = search_.output();
  const States other = any_but(best);
  FewItems shrunk(example_, other, best, random_);
  const bool are_all = shrunk.outputs.size() > 1;
  shrunk.outputs.push_back(other);
  search_.best(shrunk.restrictions);
  const States answer = search_.output();
  // What the restrictions keep the oracle from is the output that it would return without them.
  const std::vector<States> outputs = tried(std::move(shrunk.outputs), best, are_all);
  if (is_exact()) require_best(answer, outputs, HUGE_VAL, true, [&](const States& y) { return example_.score(y); });
}

/// Makes one output far better than all others.
void Properties::require_reached(const States& y) {
  const OutputKind& kind = example_.kind();
  std::vector<Restriction> restrictions;
  for (const std::int32_t element : kind.elements(y))
    restrictions.push_back(kind.restriction(restrictions.size(), element, true));
  // Requiring an output's items still leaves the outputs that have more.
  Vector no_others;
  Bonus bonus;
  if (kind.has_items()) {
    no_others.assign(example_.task().states, forbidden);
    for (const std::int32_t item : kind.elements(y)) no_others[item] = 0;
    bonus = {1, {no_others.data(), no_others.size()}};
  }
  if (!search_.best_if_any(restrictions, bonus) || search_.output() != y)
    fail("it does not return {}, even where that is by far the best", describe(example_, y));
}

void Properties::reaches_truth() {
  if (example_.allows(example_.truth())) require_reached(example_.truth());
}

/// An oracle's limits show at the extremes, so the outputs with the fewest and the most items or distinct states, and
/// with the fewest and the most mistakes, are always among those tried.
void Properties::reaches_rivals() {
  constexpr std::size_t most = 30;
  std::vector<States> outputs = any_outputs();
  if (outputs.empty()) return;
  const auto reach_extremes = [&](const auto& measure) {
    const auto [least, greatest] = std::ranges::minmax_element(outputs, {}, measure);
    require_reached(*least);
    require_reached(*greatest);
  };
  reach_extremes([&](const States& y) { return example_.mistakes(y); });
  reach_extremes([&](const States& y) {
    const ConstOutput elements = example_.kind().elements(y);
    return std::set(elements.begin(), elements.end()).size();
  });
  random_.shuffle(outputs);
  for (const States& y : std::span(outputs).first(std::min(outputs.size(), most))) require_reached(y);
}

void Properties::violation() {
  const Separation found = timed([&] { return search_.most_violated({}, 0, 0); });
  const States answer = found.is_new ? search_.output() : example_.truth();
  const ssvm_rescaling rescaling = example_.problem().method.rescaling;
  const Violation violation({.rescaling = rescaling, .truth_score = example_.score(example_.task().truth)});
  const auto value_of = [&](const States& y) { return violation(example_.loss(y), example_.score(y)); };
  const std::vector<States> outputs = rivals(answer);
  if (outputs.empty()) return;
  const bool is_slack = rescaling == SSVM_SLACK;
  const bool claims_best = !is_below(found.violation, found.bound, is_slack ? found.loss : 1);
  const States& best = *std::ranges::max_element(outputs, {}, value_of);
  const double unit = is_slack ? std::max(example_.loss(answer), example_.loss(best)) : 1;
  try {
    require_best(answer, {best}, found.bound, claims_best, value_of, unit);
  } catch (const std::runtime_error& error) {
    const auto outscores = [&](const States& other) { return is_below(example_.score(answer), example_.score(other)); };
    fail("{}{}", error.what(),
         std::ranges::none_of(outputs, outscores) ? "; that is the plain argmax, as if it ignores the loss" : "");
  }
}

/// Each output of the list must be the best of those that do not come before it.
void Properties::best_outputs() {
  constexpr std::size_t wanted = 5;
  const std::vector<States> listed = search_.oracle().best_outputs(example_, {}, wanted);
  std::vector<States> left = rivals(listed.empty() ? example_.truth() : listed.front());
  std::set<States> seen;
  for (const States& y : listed) {
    if (!seen.insert(y).second) fail("it lists {} twice", describe(example_, y));
    require_best(y, left, HUGE_VAL, is_exact(), [&](const States& other) { return example_.score(other); });
    std::erase(left, y);
  }
  if (is_exact() && listed.size() < wanted && !left.empty())
    fail("it lists {} of the {} outputs wanted, and not {}", listed.size(), wanted, describe(example_, left.front()));
}

/// An oracle that is not exact may fall short of a max-marginal, but not exceed it.
void Properties::max_marginals() {
  const Case task = example_.task();
  Matrix claimed(task.parts, task.states);
  search_.oracle().max_marginals(example_, {}, ssvm_table{claimed.values.data(), claimed.stride()});
  Matrix reached(task.parts, task.states);
  std::ranges::fill(reached.values, forbidden);
  for (const States& y : any_outputs()) {
    const double score = example_.score(y);
    for (std::size_t part = 0; part < task.parts; ++part)
      reached(part, y[part]) = std::max(reached(part, y[part]), score);
  }
  for (std::size_t part = 0; part < task.parts; ++part) {
    for (std::size_t state = 0; state < task.states; ++state) {
      const double own = claimed(part, state);
      const double known = reached(part, state);
      if ((is_exact() && is_below(own, known)) || (has_all_outputs_ && is_below(known, own)))
        fail("it gives {:.9g} for the state {} at part {}, where the best known is {:.9g}", own, state, part, known);
    }
  }
}

void Properties::marginals() {
  const std::vector<States> outputs = any_outputs();
  require_true_marginals(example_, {outputs.begin(), outputs.end()}, has_all_outputs_);
}

}  // namespace ssvm
