#include "learners/n_slack/cuts.hpp"

#include <algorithm>
#include <atomic>

namespace ssvm {
namespace {

/// A long search ends once its bound is within this share of the gap above its best output.
constexpr double leeway_per_gap = 0.2;
/// lengthen() tries w times 1 + gap · ratioᵗ, for t from 1 below the count.
constexpr double step_ratio = 0.6;
constexpr std::size_t factor_count = 12;

}  // namespace

Cuts::Cuts(const Job& job, Space& space, Referee& referee)
    : job_(job),
      space_(space),
      referee_(referee),
      sets_(job.problem.examples.size()),
      slacks_(sets_.size()),
      separators_(job.problem) {
  for (const std::size_t e : job.examples) sets_[e] = {job.cost(e), job.options.penalty == Penalty::squared};
  suit_searches_to(1);
}

/// Calls add(example, scratch, sum) on all cores. The pieces are fixed, so that sums do not depend on the threads.
template <class Sum, class Add>
std::vector<Sum> Cuts::sums_by_piece(const Add& add) {
  constexpr std::size_t piece = 128;
  const Subset& examples = job_.examples;
  std::vector<Sum> sums((examples.size() + piece - 1) / piece);
  parallel_ranges(sums.size(), 2, [&](std::size_t begin, std::size_t end) {
    WorkingSet::Scratch& scratch = workers_.local().scratch;
    for (std::size_t i = begin * piece; i < std::min(end * piece, examples.size()); ++i)
      add(examples[i], scratch, sums[i / piece]);
  });
  return sums;
}

void Cuts::suit_searches_to(double gap) { leeway_ = leeway_per_gap * std::clamp(gap, 0.0, 1.0); }

Estimate Cuts::evaluate(const Vector& point, Purpose purpose) {
  separate(point, job_.examples, purpose);
  referee_.count_pass();
  const bool is_squared = job_.options.penalty == Penalty::squared;
  const double of_weights = job_.objective.regulariser.value(space_, point);
  Estimate objective{of_weights, of_weights};
  for (const std::size_t e : job_.examples) {
    const Estimate& slack = slacks_[e];
    objective.found += job_.cost(e) * (is_squared ? slack.found * slack.found : slack.found);
    objective.bound += job_.cost(e) * (is_squared ? slack.bound * slack.bound : slack.bound);
  }
  objective.leeway = (is_squared ? 3 : 1) * leeway_ * (objective.found - of_weights);
  return objective;
}

void Cuts::separate(const Vector& point, ExampleList batch, Purpose purpose) {
  std::atomic<std::uint64_t> calls = 0;
  parallel_ranges(batch.size(), search_grain(batch.size()), [&](std::size_t begin, std::size_t end) {
    Separator& separator = separators_.local();
    const std::uint64_t earlier_calls = separator.oracle_calls();
    for (const std::size_t e : batch.subspan(begin, end - begin)) separate_one(point, e, purpose, separator);
    calls += separator.oracle_calls() - earlier_calls;
  });
  referee_.count_oracle_calls(calls);
}

Violator Cuts::most_violated(const Vector& point, std::size_t e, const ssvm_scores& scores) {
  std::vector<double>& own_scores = workers_.local().scratch.scores;
  own_scores.clear();
  for (const Entry entry : sets_[e].entries())
    own_scores.push_back(entry.block() == flat_block ? point[entry.row()] : entry.in(scores));
  return sets_[e].most_violated(own_scores.data());
}

void Cuts::separate_one(const Vector& point, std::size_t e, Purpose purpose, Separator& separator) {
  Worker& worker = workers_.local();
  WorkingSet& set = sets_[e];
  set.prefetch_arrays();
  const ssvm_scores scores = space_.scores(point, e, worker.scratch.space);
  separator.load(e, scores);
  const Separation found = separator.most_violated(most_violated(point, e, scores), leeway_, 0);
  if (found.is_new && purpose != Purpose::measure) {
    const auto is_known = [&](Entry entry) {
      return entry.block() != SSVM_INPUT || std::ranges::binary_search(set.entries(), entry);
    };
    const auto add = [&](const Constraint& cut) {
      if (purpose == Purpose::cut || std::ranges::all_of(cut.entries, is_known))
        set.add(cut, space_, e, worker.scratch);
    };
    separator.constraint(found, worker.constraint);
    add(worker.constraint);
    separator.runners_up(std::ref(add));
    // Few weights rest on few constraints, however large the example.
    if (!space_.is_flat(e)) separator.near_misses(std::ref(add));
  }
  slacks_[e] = {found.violation, found.bound};
}

double Cuts::lengthen(Vector& point, double gap) {
  using Costs = std::array<double, factor_count>;
  if (job_.options.penalty == Penalty::squared) return 0;
  Costs factors{};
  Costs objectives{};
  const Regulariser::OfMultiples regulariser_at = job_.objective.regulariser.of_multiples(space_, point);
  for (std::size_t t = 0; t < factor_count; ++t) {
    factors[t] = t == 0 ? 1 : 1 + gap * std::pow(step_ratio, t);
    objectives[t] = regulariser_at(factors[t]);
  }
  const auto add_slacks = [&](std::size_t e, WorkingSet::Scratch& scratch, Costs& costs) {
    scratch.scores.resize(sets_[e].entries().size());
    space_.gather(point, e, sets_[e].entries(), scratch.scores.data());
    Costs slacks{};
    sets_[e].raise_to_violations(scratch.scores.data(), factors, slacks);
    for (std::size_t t = 0; t < factor_count; ++t) costs[t] += job_.cost(e) * slacks[t];
  };
  for (const Costs& costs : sums_by_piece<Costs>(add_slacks))
    std::ranges::transform(objectives, costs, objectives.begin(), std::plus());
  const std::size_t chosen = std::ranges::min_element(objectives) - objectives.begin();
  if (chosen > 0) scale(factors[chosen], point);
  return objectives[0] - objectives[chosen];
}

Moments Cuts::end_round(const Vector& point, Idle idle) {
  const auto end = [&](std::size_t e, WorkingSet::Scratch& scratch, Moments& sum) {
    if (idle == Idle::drop) sets_[e].end_round(scratch);
    sum += sets_[e].moments();
  };
  Moments sums;
  for (const Moments& part : sums_by_piece<Moments>(end)) sums += part;
  referee_.expect_rounding(space_.rounding(sums.norm_bound, space_.inner(point, point)) * sums.norm_bound);
  referee_.note_block_norms(sums.block_norms / 2);
  return sums;
}

std::size_t Cuts::count() const {
  std::size_t count = 0;
  for (const std::size_t e : job_.examples) count += sets_[e].size();
  return count;
}

double Cuts::sum_up(Vector& v) {
  std::ranges::fill(v, 0);
  double gain = 0;
  std::vector<double> amounts;
  for (const std::size_t e : job_.examples) {
    gain += sets_[e].moments().gain;
    sets_[e].weighted_sum(amounts);
    space_.scatter(v, e, sets_[e].entries(), amounts.data());
  }
  space_.flush(v);
  return gain - job_.objective.regulariser.conjugate(space_, v);
}

void Cuts::write_out(const Vector& point, WrittenConstraints& written) {
  std::vector<double> scores;
  std::vector<double> amounts;
  for (const std::size_t e : job_.examples) {
    const WorkingSet& set = sets_[e];
    if (set.empty()) continue;
    scores.resize(set.entries().size());
    space_.gather(point, e, set.entries(), scores.data());
    for (std::size_t j = 0; j < set.size(); ++j) {
      amounts.assign(scores.size(), 0);
      set.spread(j, 1, amounts);
      space_.scatter(written.normal(), e, set.entries(), amounts.data());
      written.add(set.offset(j) - set.apply(j, scores.data()), set.alpha(j) / job_.cost(e), set.norm_bound(j));
    }
    written.end_group(job_.cost(e));
  }
}

/// Calls visit(example, the α of its members).
template <class Visit>
void Cuts::for_each_group(const WrittenConstraints& written, const Vector& shares, const Visit& visit) {
  std::vector<double> alpha;
  std::size_t group = 0;
  for (const std::size_t e : job_.examples) {
    if (sets_[e].empty()) continue;
    alpha.resize(sets_[e].size());
    for (std::size_t j = 0; j < alpha.size(); ++j) alpha[j] = job_.cost(e) * shares[written.normals->place(group, j)];
    visit(e, alpha);
    ++group;
  }
}

void Cuts::adopt(const WrittenConstraints& written, const Vector& shares) {
  for_each_group(written, shares,
                 [&](std::size_t e, std::span<const double> alpha) { sets_[e].adopt(alpha, job_.cost(e)); });
}

double Cuts::dual_of(const WrittenConstraints& written, const Vector& shares) {
  Vector v = space_.zero();
  double gain = 0;
  WorkingSet copy;
  std::vector<double> amounts;
  for_each_group(written, shares, [&](std::size_t e, std::span<const double> alpha) {
    copy = sets_[e];
    copy.adopt(alpha, job_.cost(e));
    gain += copy.moments().gain;
    copy.weighted_sum(amounts);
    space_.scatter(v, e, copy.entries(), amounts.data());
  });
  return gain - job_.objective.regulariser.conjugate(space_, v);
}

}  // namespace ssvm
