#include "learners/relaxed/marginals.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace ssvm {
namespace {

constexpr std::size_t most_newcomers = 3;
/// A state is worth keeping while it trails those in use by less than this share of its loss and theirs.
constexpr double near_enough = 0.02;
constexpr std::size_t most_steps_in_factor = 4;

}  // namespace

ExampleMarginals::ExampleMarginals(std::size_t example, const Case& task)
    : example_(example), parts_(task.parts), states_(task.states), end_start_(parts_ + 1), ends_(2 * task.edge_count) {
  const auto part_at = [&](std::size_t end) { return end % 2 == 0 ? task.edge(end / 2).from : task.edge(end / 2).to; };
  std::iota(ends_.begin(), ends_.end(), 0);
  std::ranges::stable_sort(ends_, {}, part_at);
  for (const std::uint32_t end : ends_) ++end_start_[part_at(end) + 1];
  std::partial_sum(end_start_.begin(), end_start_.end(), end_start_.begin());

  const auto true_state = [&](std::size_t part) { return static_cast<std::uint32_t>(task.truth[part]); };
  for (std::size_t part = 0; part < parts_; ++part) choices_.push_back({true_state(part), 0, 1, 0, 1, true});
  for (std::size_t e = 0; e < task.edge_count; ++e)
    choices_.push_back({true_state(task.edge(e).from), true_state(task.edge(e).to), 1, 0, 1, true});
  for (std::uint32_t factor = 0; factor <= choices_.size(); ++factor) start_.push_back({factor, 0, 0});
}

void ExampleMarginals::serialize(Archive& archive) {
  archive(example_, parts_, states_, end_start_, ends_, start_, choices_, terms_, entries_, squared_norms_);
}

void ExampleMarginals::renew(ScoredExample& example, Factors& factors, const Space& space) {
  const std::vector<Choice> old = std::exchange(choices_, {});
  const std::vector<Start> old_start = std::exchange(start_, {{0, 0, 0}});
  choices_.reserve(old.size());
  terms_.clear();
  entries_.clear();
  squared_norms_.clear();
  const auto size_of = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
  for (std::size_t factor = 0; factor < factors.count(); ++factor) {
    add_renewed(factor, {old.begin() + old_start[factor].choice, old.begin() + old_start[factor + 1].choice}, factors);
    add_terms(factor, example, factors, space);
    start_.push_back({size_of(choices_), size_of(terms_), size_of(entries_)});
  }
}

void ExampleMarginals::add_renewed(std::size_t factor, std::span<const Choice> old, Factors& factors) {
  const std::span<const double> violations = factors.violations(factor);
  const auto first = static_cast<std::ptrdiff_t>(choices_.size());
  double lowest = HUGE_VAL;
  double loss = 0;
  for (const Choice& choice : old) {
    if (choice.probability == 0) continue;
    lowest = std::min(lowest, violations[index_of(factor, choice)]);
    loss = std::max(loss, choice.loss);
  }
  const double widest_leeway = near_enough * (loss + factors.highest_loss(factor));
  // States that come and go make the messages swing, so one that has been used lately stays.
  for (const Choice& choice : old) {
    if (choice.was_used || violations[index_of(factor, choice)] >= lowest - widest_leeway) choices_.push_back(choice);
  }
  thread_local std::vector<std::pair<double, std::size_t>> candidates;
  candidates.clear();
  for (std::size_t state = 0; state < violations.size(); ++state) {
    if (violations[state] < lowest - widest_leeway) continue;
    const auto is_it = [&](const Choice& choice) { return index_of(factor, choice) == state; };
    if (std::none_of(choices_.begin() + first, choices_.end(), is_it))
      candidates.emplace_back(-violations[state], state);
  }
  const auto last = candidates.begin() + static_cast<std::ptrdiff_t>(std::min(most_newcomers, candidates.size()));
  std::ranges::partial_sort(candidates, last);
  for (const auto& [shortfall, state] : std::span(candidates.begin(), last)) {
    const Marginal marginal = factors.marginal(factor, state, 0);
    choices_.push_back({static_cast<std::uint32_t>(marginal.state), static_cast<std::uint32_t>(marginal.other), 0,
                        factors.loss(factor, state)});
  }
}

void ExampleMarginals::add_terms(std::size_t factor, ScoredExample& example, const Factors& factors,
                                 const Space& space) {
  thread_local std::vector<std::pair<Entry, Term>> found;
  found.clear();
  const std::span own = std::span(choices_).subspan(start_.back().choice);
  for (std::uint32_t k = 0; k < own.size(); ++k) {
    const Marginal certain = factors.marginal(factor, index_of(factor, own[k]), 1);
    for (const ssvm_term& term : example.expected_terms({&certain, 1}))
      found.emplace_back(Entry(term.block, term.row, term.column), Term{k, 0, term.coefficient});
  }
  std::ranges::sort(found, {}, [](const auto& pair) { return std::pair(pair.first, pair.second.choice); });
  const std::size_t first = entries_.size();
  for (auto [entry, term] : found) {
    if (entries_.size() == first || entries_.back() != entry) {
      constexpr double one = 1;
      entries_.push_back(entry);
      squared_norms_.push_back(std::pow(space.norm_bound(example_, {&entry, 1}, &one), 2));
    }
    term.entry = entries_.size() - 1 - first;
    terms_.push_back(term);
  }
}

/// What the messages add to the choice's violation.
double ExampleMarginals::messages_at(std::size_t factor, const Choice& choice, const double* messages) const {
  if (factor >= parts_) {
    const double* const own = messages + 2 * (factor - parts_) * states_;
    return -own[choice.state] - own[states_ + choice.other];
  }
  double sum = 0;
  for (std::size_t k = end_start_[factor]; k < end_start_[factor + 1]; ++k)
    sum += messages[ends_[k] * states_ + choice.state];
  return sum;
}

/// Takes `amount` from that, by each message that it is made of.
void ExampleMarginals::move_messages(std::size_t factor, const Choice& choice, double amount, double* messages) const {
  if (factor >= parts_) {
    double* const own = messages + 2 * (factor - parts_) * states_;
    own[choice.state] += amount;
    own[states_ + choice.other] += amount;
    return;
  }
  for (std::size_t k = end_start_[factor]; k < end_start_[factor + 1]; ++k)
    messages[ends_[k] * states_ + choice.state] -= amount;
}

/// How many messages only one of two choices is made of.
double ExampleMarginals::messages_between(std::size_t factor, const Choice& one, const Choice& other) const {
  if (factor < parts_) return 2.0 * (end_start_[factor + 1] - end_start_[factor]);
  return (one.state != other.state ? 2 : 0) + (one.other != other.other ? 2 : 0);
}

// Each step moves probability from the least violated choice in use to the most violated, by an exact line search.
void ExampleMarginals::improve(std::size_t factor, Steps steps, Space& space, Vector& w, double* messages,
                               Scratch& scratch) {
  const Start& first = start_[factor];
  const Start& last = start_[factor + 1];
  const std::span choices(choices_.data() + first.choice, last.choice - first.choice);
  const std::span terms(terms_.data() + first.term, last.term - first.term);
  const Entries entries(entries_.data() + first.entry, last.entry - first.entry);
  const double* const squared_norms = squared_norms_.data() + first.entry;
  auto& [scores, amounts, direction, violations] = scratch;
  scores.resize(entries.size());
  amounts.assign(entries.size(), 0);
  violations.resize(choices.size());
  space.gather(w, example_, entries, scores.data());

  std::size_t step = 0;
  for (; step < std::min(most_steps_in_factor, choices.size() - 1); ++step) {
    for (std::size_t k = 0; k < choices.size(); ++k)
      violations[k] = choices[k].loss + messages_at(factor, choices[k], messages);
    for (const Term& term : terms) violations[term.choice] += term.coefficient * scores[term.entry];
    const std::size_t up = std::ranges::max_element(violations) - violations.begin();
    std::size_t down = up;
    for (std::size_t k = 0; k < choices.size(); ++k) {
      if (choices[k].probability > 0 && violations[k] < violations[down]) down = k;
    }
    if (down == up) break;

    direction.assign(entries.size(), 0);
    for (const Term& term : terms) {
      if (term.choice == up) direction[term.entry] += term.coefficient;
      if (term.choice == down) direction[term.entry] -= term.coefficient;
    }
    double curvature = steps.of_messages * messages_between(factor, choices[up], choices[down]);
    for (std::size_t j = 0; j < entries.size(); ++j)
      curvature += steps.of_w * direction[j] * direction[j] * squared_norms[j];
    const double moved = std::min(choices[down].probability, (violations[up] - violations[down]) / curvature);
    choices[up].probability += moved;
    choices[up].was_used = true;
    choices[down].probability -= moved;
    move_messages(factor, choices[up], steps.of_messages * moved, messages);
    move_messages(factor, choices[down], -steps.of_messages * moved, messages);
    for (std::size_t j = 0; j < entries.size(); ++j) {
      amounts[j] -= steps.of_w * moved * direction[j];
      scores[j] -= steps.of_w * moved * direction[j] * squared_norms[j];
    }
  }
  if (step > 0) space.scatter(w, example_, entries, amounts.data());
}

/// Uses up the marginals of the edge's two ends. It keeps as much of the edge's own as they have room for, then fills
/// its working set, and pairs what is left in order.
void ExampleMarginals::add_agreeing_edge(std::size_t e, std::span<double> left, std::span<double> right,
                                         std::vector<Marginal>& marginals) const {
  const auto place = [&](std::size_t a, std::size_t b, double most) {
    const double probability = std::min({most, left[a], right[b]});
    left[a] -= probability;
    right[b] -= probability;
    if (probability > 0)
      marginals.push_back(
          {1, static_cast<std::uint32_t>(e), static_cast<std::int32_t>(a), static_cast<std::int32_t>(b), probability});
  };
  const std::span own(&choices_[start_[parts_ + e].choice], start_[parts_ + e + 1].choice - start_[parts_ + e].choice);
  for (const Choice& choice : own) place(choice.state, choice.other, choice.probability);
  for (const Choice& choice : own) place(choice.state, choice.other, 1);
  std::size_t a = 0;
  std::size_t b = 0;
  while (a < states_ && b < states_) {
    place(a, b, 1);
    if (left[a] == 0) {
      ++a;
    } else {
      ++b;
    }
  }
}

void ExampleMarginals::constraint(ScoredExample& example, Constraint& result) const {
  const Case task = example.task();
  const Table losses(example.loss_table(SSVM_PER_PART));
  std::vector<Marginal> marginals;
  std::vector<double> of_parts(parts_ * states_);
  double loss = 0;
  for (std::uint32_t part = 0; part < parts_; ++part) {
    const std::span own(&choices_[start_[part].choice], start_[part + 1].choice - start_[part].choice);
    double total = 0;
    for (const Choice& choice : own) total += choice.probability;
    for (const Choice& choice : own) {
      const double probability = choice.probability / total;
      of_parts[part * states_ + choice.state] = probability;
      loss += probability * losses(part, choice.state);
      marginals.push_back({0, part, static_cast<std::int32_t>(choice.state), 0, probability});
    }
  }
  std::vector<double> left(states_);
  std::vector<double> right(states_);
  for (std::size_t e = 0; e < task.edge_count; ++e) {
    std::copy_n(&of_parts[task.edge(e).from * states_], states_, left.begin());
    std::copy_n(&of_parts[task.edge(e).to * states_], states_, right.begin());
    add_agreeing_edge(e, left, right, marginals);
  }
  TermDifference difference;
  difference.start_with(example.terms(task.truth), 1);
  difference.subtract(example.expected_terms(marginals));
  difference.write(loss, result);
}

double ExampleMarginals::norm_bound() const {
  double sum = 0;
  for (const double squared_norm : squared_norms_) sum += 2 * std::sqrt(squared_norm);
  return sum;
}

double ExampleMarginals::squared_distance_from_mark() {
  double sum = 0;
  for (Choice& choice : choices_) {
    sum += std::pow(choice.probability - choice.marked, 2);
    choice.marked = choice.probability;
    choice.was_used = choice.probability > 0;
  }
  return sum;
}

double ExampleMarginals::mean_squared_norm() const {
  return std::reduce(squared_norms_.begin(), squared_norms_.end()) /
         static_cast<double>(std::max<std::size_t>(squared_norms_.size(), 1));
}

}  // namespace ssvm
