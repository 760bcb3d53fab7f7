#include "learners/n_slack/working_set.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <map>
#include <numeric>

#include "learners/qp/simplex.hpp"
#include "learners/referee.hpp"

namespace ssvm {
namespace {

/// A constraint with no weight is dropped after more rounds than this. It seldom comes back, and costs at each visit.
constexpr std::uint32_t idle_rounds_kept = 2;
/// A visit ends once the spread of the gradients is down to this share. The other examples will move w anyway.
constexpr double visit_accuracy = 0.2;

}  // namespace

std::span<const WorkingSet::LocalTerm> WorkingSet::terms_of(std::size_t j) const {
  return {terms_.data() + (j > 0 ? members_[j - 1].terms_end : 0), terms_.data() + members_[j].terms_end};
}

double WorkingSet::apply(std::size_t j, const double* scores) const {
  double sum = 0;
  for (const LocalTerm& term : terms_of(j)) sum += term.coefficient * scores[term.entry];
  return sum;
}

void WorkingSet::spread(std::size_t j, double amount, std::vector<double>& amounts) const {
  if (amount == 0) return;
  for (const LocalTerm& term : terms_of(j)) amounts[term.entry] += amount * term.coefficient;
}

void WorkingSet::prefetch_arrays() const {
  prefetch(members_.data(), members_.size());
  prefetch(gram_.data(), gram_.size());
  prefetch(entries_.data(), entries_.size());
  prefetch(terms_.data(), terms_.size());
}

Violator WorkingSet::most_violated(const double* scores) const {
  Violator worst;
  for (std::size_t j = 0; j < members_.size(); ++j) {
    const double violation = members_[j].offset - apply(j, scores);
    if (violation > worst.violation) worst = {members_[j].offset, violation};
  }
  return worst;
}

void WorkingSet::raise_to_violations(const double* scores, std::span<const double> factors,
                                     std::span<double> slacks) const {
  for (std::size_t j = 0; j < members_.size(); ++j) {
    const double margin = apply(j, scores);
    for (std::size_t t = 0; t < slacks.size(); ++t)
      slacks[t] = std::max(slacks[t], members_[j].offset - factors[t] * margin);
  }
}

/// Adds the constraint's terms, and those of its entries that are new.
void WorkingSet::merge_entries(const Constraint& constraint, Scratch& scratch) {
  std::vector<Entry>& merged = scratch.merged;
  merged.clear();
  std::ranges::set_union(entries_, constraint.entries, std::back_inserter(merged));
  // Each list is a subsequence of the merged one.
  const auto find_places = [&](Entries entries) {
    scratch.moved_to.clear();
    std::uint32_t place = 0;
    for (const Entry entry : entries) {
      while (merged[place] != entry) ++place;
      scratch.moved_to.push_back(place);
    }
  };
  if (merged.size() > entries_.size()) {
    find_places(entries_);
    for (LocalTerm& term : terms_) term.entry = scratch.moved_to[term.entry];
    entries_.resize(merged.size());
    std::ranges::copy(merged, entries_.begin());
  }
  find_places(constraint.entries);
  for (std::size_t i = 0; i < constraint.entries.size(); ++i)
    terms_.push_back({scratch.moved_to[i], constraint.coefficients[i]});
}

void WorkingSet::add(const Constraint& constraint, const Space& space, std::size_t example, Scratch& scratch) {
  assert(std::ranges::is_sorted(constraint.entries));
  if (space.is_flat(example)) {
    scratch.flat = constraint;
    space.flatten(example, scratch.flat.entries, scratch.flat.coefficients, scratch.space);
    merge_entries(scratch.flat, scratch);
  } else {
    merge_entries(constraint, scratch);
  }
  members_.push_back({.offset = constraint.offset,
                      .norm_bound = space.norm_bound(example, constraint.entries, constraint.coefficients.data()),
                      .terms_end = static_cast<std::uint32_t>(terms_.size())});

  scratch.amounts.assign(entries_.size(), 0);
  spread(members_.size() - 1, 1, scratch.amounts);
  scratch.scores.resize(entries_.size());
  space.products(example, entries_, scratch.amounts.data(), scratch.scores.data(), scratch.space);
  for (std::size_t j = 0; j < members_.size(); ++j) gram_.push_back(apply(j, scratch.scores.data()));
  require_finite(gram_.back());
}

double WorkingSet::improve(Move move, Scratch& scratch) {
  auto& gradient = scratch.gradient;
  auto& before = scratch.before;
  gradient.resize(members_.size());
  before.resize(members_.size());
  double total = 0;
  for (std::size_t j = 0; j < members_.size(); ++j) {
    before[j] = members_[j].alpha;
    total += before[j];
    gradient[j] = members_[j].offset - apply(j, scratch.scores.data());
  }
  for (double& slope : gradient) slope -= ridge_ * total;
  const double spare_before = spare_;
  const double gain = ascend(move.step, gradient);
  if (!(gain > move.threshold)) {
    for (std::size_t j = 0; j < members_.size(); ++j) members_[j].alpha = before[j];
    spare_ = spare_before;
    return gain;
  }
  scratch.amounts.assign(entries_.size(), 0);
  for (std::size_t j = 0; j < members_.size(); ++j)
    spread(j, move.step * (members_[j].alpha - before[j]), scratch.amounts);
  return gain;
}

// The α lie on a simplex together with the weight of ξ ≥ 0, a member with a = 0 and b = 0. The squared
// penalty gives that member endless weight, and adds 1/2C to the curvature among the others.
double WorkingSet::ascend(double step, std::vector<double>& gradient) {
  const std::size_t null = members_.size();
  const auto curvature = [&](std::size_t j, std::size_t k) {
    return j == null || k == null ? 0 : step * gram(j, k) + ridge_;
  };
  const auto alpha = [&](std::size_t j) -> double& { return j == null ? spare_ : members_[j].alpha; };
  gradient.push_back(0);
  return take_pairwise_steps(gradient, alpha, curvature, visit_accuracy, 2 * members_.size());
}

double WorkingSet::move_truth(Constraint difference, ssvm_rescaling rescaling, const Space& space, std::size_t example,
                              Scratch& scratch) {
  if (space.is_flat(example)) space.flatten(example, difference.entries, difference.coefficients, scratch.space);
  WorkingSet moved;
  moved.ridge_ = ridge_;
  moved.spare_ = spare_;
  double weight = 0;
  for (std::size_t j = 0; j < members_.size(); ++j) {
    const Member& member = members_[j];
    if (member.alpha == 0) continue;
    const double scale = rescaling == SSVM_SLACK ? member.offset : 1;
    std::map<Entry, double> sums;
    for (const LocalTerm& term : terms_of(j)) sums[entries_[term.entry]] = term.coefficient;
    for (std::size_t i = 0; i < difference.entries.size(); ++i)
      sums[difference.entries[i]] -= scale * difference.coefficients[i];
    Constraint constraint{member.offset, {}, {}};
    for (const auto& [entry, coefficient] : sums) {
      if (coefficient == 0) continue;
      constraint.entries.push_back(entry);
      constraint.coefficients.push_back(coefficient);
    }
    moved.add(constraint, space, example, scratch);
    moved.members_.back().alpha = member.alpha;
    weight += scale * member.alpha;
  }
  *this = std::move(moved);
  return weight;
}

void WorkingSet::weighted_sum(std::vector<double>& amounts) const {
  amounts.assign(entries_.size(), 0);
  for (std::size_t j = 0; j < members_.size(); ++j) spread(j, members_[j].alpha, amounts);
}

void WorkingSet::adopt(std::span<const double> alpha, double c) {
  for (std::size_t j = 0; j < members_.size(); ++j) members_[j].alpha = alpha[j];
  if (ridge_ == 0) spare_ = std::max(c - std::reduce(alpha.begin(), alpha.end()), 0.0);
}

void WorkingSet::end_round(Scratch& scratch) {
  bool any_stale = false;
  for (Member& member : members_) {
    member.idle_rounds = member.alpha > 0 ? 0 : member.idle_rounds + 1;
    any_stale = any_stale || member.idle_rounds > idle_rounds_kept;
  }
  if (!any_stale) return;
  drop_idle_members();
  drop_unused_entries(scratch);
}

/// Compacts the members, their terms and the Gram matrix in place; nothing moves to a later place.
void WorkingSet::drop_idle_members() {
  const auto is_stale = [](const Member& member) { return member.idle_rounds > idle_rounds_kept; };
  std::size_t gram_size = 0;
  std::uint32_t term_count = 0;
  std::uint32_t terms_begin = 0;
  for (std::size_t j = 0; j < members_.size(); ++j) {
    Member& member = members_[j];
    const std::span<const LocalTerm> own_terms(terms_.data() + terms_begin, member.terms_end - terms_begin);
    terms_begin = member.terms_end;
    if (is_stale(member)) {
      spare_ += member.alpha;
      continue;
    }
    for (std::size_t k = 0; k <= j; ++k) {
      if (is_stale(members_[k])) continue;
      gram_[gram_size] = gram(j, k);
      ++gram_size;
    }
    for (const LocalTerm& term : own_terms) {
      terms_[term_count] = term;
      ++term_count;
    }
    member.terms_end = term_count;
  }
  gram_.resize(gram_size);
  terms_.resize(term_count);
  std::erase_if(members_, is_stale);
}

void WorkingSet::drop_unused_entries(Scratch& scratch) {
  constexpr std::uint32_t unused = UINT32_MAX;
  std::vector<std::uint32_t>& moved_to = scratch.moved_to;
  moved_to.assign(entries_.size(), unused);
  for (const LocalTerm& term : terms_) moved_to[term.entry] = term.entry;
  std::uint32_t entry_count = 0;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (moved_to[i] == unused) continue;
    moved_to[i] = entry_count;
    entries_[entry_count] = entries_[i];
    ++entry_count;
  }
  entries_.resize(entry_count);
  for (LocalTerm& term : terms_) term.entry = moved_to[term.entry];
}

Moments WorkingSet::moments() const {
  Moments sums;
  double total = 0;
  for (std::size_t j = 0; j < members_.size(); ++j) {
    const double offset = members_[j].offset;
    const double alpha = members_[j].alpha;
    assert(alpha >= 0);
    if (alpha == 0) continue;
    total += alpha;
    sums.gain += alpha * offset;
    sums.squared_offsets += alpha * offset * offset;
    sums.squared_normals += alpha * gram(j, j);
    sums.norm_bound += alpha * members_[j].norm_bound;
    sums.block_norms += alpha * alpha * gram(j, j);
    for (std::size_t k = 0; k < j; ++k) sums.block_norms += 2 * alpha * members_[k].alpha * gram(j, k);
  }
  sums.gain -= ridge_ * total * total / 2;
  return sums;
}

}  // namespace ssvm
