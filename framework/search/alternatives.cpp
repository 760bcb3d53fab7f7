#include "search/alternatives.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

namespace ssvm {
namespace {

using Restrictions = std::vector<Restriction>;

/// Lawler's procedure (1972). The outputs that are left are kept as disjoint sets, each with its best. Taking one of
/// those splits the rest of its set by the first place at which they differ from it.
class Ranking {
 public:
  Ranking(Search& search, std::size_t wanted) : search_(search), example_(search.example()), wanted_(wanted) {}

  std::vector<ScoredOutput> of(const Restrictions& restrictions) && {
    offer(restrictions);
    while (!left_.empty() && taken_.size() < wanted_) {
      auto best = left_.extract(left_.begin());
      taken_.push_back({best.mapped().first, best.key()});
      if (taken_.size() < wanted_) split(best.mapped().first, std::move(best.mapped().second));
    }
    return std::move(taken_);
  }

 private:
  void offer(const Restrictions& restrictions) {
    if (!search_.best_if_any(restrictions)) return;
    left_.emplace(example_.score(search_.output()), std::pair(search_.output(), restrictions));
    if (left_.size() > wanted_ - taken_.size()) left_.erase(std::prev(left_.end()));
  }

  /// Sets aside the outputs on one side of a restriction, and goes on with the other.
  void set_aside(Restriction side, Restrictions& rest) {
    const auto is_settled = [&](const Restriction& other) {
      return other.part == side.part && other.state == side.state;
    };
    if (std::ranges::any_of(rest, is_settled)) return;
    rest.push_back(side);
    offer(rest);
    rest.back().required = !side.required;
  }

  void split(const States& y, Restrictions rest) {
    if (example_.hidden_states() > 1) return split_by_labels(y, std::move(rest));
    const ConstOutput taken = output_of(y.data(), y.size());
    for (std::size_t part = 0; part < taken.size(); ++part)
      set_aside(example_.kind().restriction(part, taken[part], false), rest);
    if (!example_.kind().has_items()) return;
    // What is left has all these items and more. A bonus far above the scores shows which can be added.
    constexpr double irresistible = 1e6;
    Vector ones(example_.task().states, 1);
    const Bonus bonus{irresistible * (1 + std::abs(example_.score(y))), {ones.data(), ones.size()}};
    while (search_.best_if_any(rest, bonus) && search_.output() != y) {
      const States larger = search_.output();
      for (const std::int32_t item : output_of(larger.data(), larger.size()))
        set_aside({Restriction::any_part, item, true}, rest);
    }
  }

  /// Outputs that show the same labels count as one.
  void split_by_labels(const States& y, Restrictions rest) {
    const auto hidden = static_cast<std::int32_t>(example_.hidden_states());
    for (std::size_t part = 0; part < y.size(); ++part) {
      Restrictions other_label = rest;
      for (std::int32_t state = 0; std::cmp_less(state, example_.task().states); ++state)
        (state / hidden == y[part] / hidden ? other_label : rest).push_back({part, state, false});
      offer(other_label);
    }
  }

  Search& search_;
  ScoredExample& example_;
  std::size_t wanted_;
  std::multimap<double, std::pair<States, Restrictions>, std::greater<>> left_;
  std::vector<ScoredOutput> taken_;
};

/// Nilsson's procedure (1998), which takes two searches for each output where Lawler's takes one for each part. The
/// best output of each set has been taken, and its max-marginals show where the second best differs from that.
class RankingByMarginals {
 public:
  explicit RankingByMarginals(Search& search) : search_(search), example_(search.example()) {}

  std::vector<ScoredOutput> of(const Restrictions& restrictions, std::size_t wanted) && {
    if (!search_.best_if_any(restrictions)) return {};
    std::vector<ScoredOutput> taken{{search_.output(), example_.score(search_.output())}};
    if (wanted > 1) offer(restrictions, taken.front().output);
    while (!sets_.empty() && taken.size() < wanted) {
      auto next = sets_.extract(sets_.begin());
      Set& set = next.mapped();
      taken.push_back({set.second, next.key()});
      if (taken.size() == wanted) break;
      offer(set.restrictions, set.second);
      set.restrictions.back().required = false;
      offer(set.restrictions, set.first);
    }
    return taken;
  }

 private:
  struct Set {
    Restrictions restrictions;  // and last, one that only the second output meets
    States first, second;
  };

  void offer(Restrictions restrictions, const States& first) {
    const Case task = example_.task();
    Matrix scores(task.parts, task.states);
    search_.oracle().max_marginals(example_, restrictions, ssvm_table{scores.values.data(), scores.stride()});
    Restriction difference{};
    double highest = forbidden;
    for (std::size_t part = 0; part < task.parts; ++part) {
      for (std::int32_t state = 0; std::cmp_less(state, task.states); ++state) {
        if (state == first[part] || !(scores(part, state) > highest)) continue;
        highest = scores(part, state);
        difference = {part, state, true};
      }
    }
    restrictions.push_back(difference);
    if (highest == forbidden || !search_.best_if_any(restrictions)) return;
    sets_.emplace(example_.score(search_.output()), Set{std::move(restrictions), first, search_.output()});
  }

  Search& search_;
  ScoredExample& example_;
  std::multimap<double, Set, std::greater<>> sets_;  // by the score of the second output
};

bool ranks_by_marginals(const ScoredExample& example) {
  return example.problem().oracle.oracle().max_marginals != nullptr && example.hidden_states() == 1 &&
         example.kind().is_factor_graph();
}

bool has_free_parts(const ScoredExample& example) {
  return example.task().edge_count == 0 && !example.problem().declares_outputs();
}

bool has_own_ranking(const ScoredExample& example) {
  return example.problem().oracle.oracle().best_outputs != nullptr && example.hidden_states() == 1;
}

}  // namespace

std::size_t at_most_all(std::size_t wanted, const ScoredExample& example) {
  const Case task = example.task();
  const auto choices = static_cast<double>(example.kind().has_items() ? task.states + 1 : task.states);
  return static_cast<std::size_t>(std::min(static_cast<double>(wanted), std::pow(choices, task.parts)));
}

std::vector<ScoredOutput> best_outputs(Search& search, const Restrictions& restrictions, std::size_t wanted) {
  ScoredExample& example = search.example();
  std::vector<ScoredOutput> outputs;
  if (has_own_ranking(example)) {
    for (const States& y : search.oracle().best_outputs(example, restrictions, at_most_all(wanted, example)))
      outputs.push_back({y, example.score(y)});
  } else if (ranks_by_marginals(example)) {
    outputs = RankingByMarginals(search).of(restrictions, wanted);
  } else {
    outputs = Ranking(search, wanted).of(restrictions);
  }
  // An oracle that is not exact may find a better one late.
  std::ranges::stable_sort(outputs, std::greater(), &ScoredOutput::score);
  return outputs;
}

double best_score(Search& search, std::span<const Restriction> restrictions) {
  return search.best_if_any(restrictions) ? search.example().score(search.output()) : forbidden;
}

Matrix max_marginals(Search& search) {
  const ScoredExample& example = search.example();
  const Potentials phi(example.query().task, example.query().potentials);
  Matrix scores(phi.parts, phi.states);
  if (example.problem().oracle.oracle().max_marginals != nullptr) {
    search.oracle().max_marginals(example, {}, ssvm_table{scores.values.data(), scores.stride()});
    return scores;
  }
  const double highest = best_score(search, {});
  const States best = search.output();
  for (std::size_t part = 0; part < phi.parts; ++part) {
    for (std::int32_t state = 0; std::cmp_less(state, phi.states); ++state) {
      if (has_free_parts(example)) {
        scores(part, state) = (highest - phi.unary(part, best[part])) + phi.unary(part, state);
      } else {
        scores(part, state) =
            state == best[part] ? highest : best_score(search, std::array{Restriction{part, state, true}});
      }
    }
  }
  return scores;
}

double work_of_search(const ScoredExample& example) {
  constexpr double per_part = 20;  // to check and score an output
  const Instance& oracle = example.problem().oracle;
  const Case task = example.task();
  double effort = 0;
  // An oracle that is not exact mostly ends long before the effort that it states.
  if (oracle.oracle().effort != nullptr && oracle.oracle().guarantee == SSVM_EXACT)
    oracle.call(oracle.oracle().effort, &example.query().task.shape, &effort);
  return effort + static_cast<double>(example.rows() * task.states) + per_part * static_cast<double>(task.parts);
}

double work_of_best_outputs(const ScoredExample& example, std::size_t wanted) {
  // Each output but the last splits what is left.
  auto searches_each = static_cast<double>(example.task().parts);
  if (ranks_by_marginals(example)) searches_each = 4;
  if (has_own_ranking(example)) searches_each = 1;
  const double searches = 1 + (static_cast<double>(at_most_all(wanted, example)) - 1) * searches_each;
  return searches * work_of_search(example);
}

double work_of_max_marginals(const ScoredExample& example) {
  const bool is_one_search = example.problem().oracle.oracle().max_marginals != nullptr || has_free_parts(example);
  const Case task = example.task();
  return static_cast<double>(is_one_search ? 1 : task.parts * task.states) * work_of_search(example);
}

}  // namespace ssvm
