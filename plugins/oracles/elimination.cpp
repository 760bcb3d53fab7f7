// Exact search on a graph by variable elimination. Removing a node leaves a table, over its neighbours'
// states, of the best that it and all removed into it can score. The cost is states^(treewidth + 1).
#include <cmath>
#include <map>
#include <memory>
#include <mutex>
#include <ssvm/plugin.hpp>
#include <utility>

#include "cuts.hpp"
#include "dead_ends.hpp"
#include "elimination_order.hpp"
#include "sum_product.hpp"
#include "trws.hpp"

namespace {

/// Entries of all of one search's tables. Training needs a thousand searches of each example.
constexpr double practical_work = 1e7;
/// Filling an entry costs so many steps of a search for dead ends, which goes on while it costs less than the tables.
constexpr std::size_t steps_per_entry = 4;

/// Returns whether a cut, or else passing messages for about as long as the tables would take, has proven y the best.
bool is_solved_without_tables(const ssvm::Potentials& phi, std::size_t entries, ssvm::Output y) {
  constexpr std::size_t fewest_sweeps = 20;
  constexpr std::size_t most_sweeps = 200;
  constexpr std::size_t overhead = 40;  // of a node or an edge in one sweep, in entries
  constexpr double rounding = 1e-14;
  const std::size_t sweeps = entries / ((phi.parts + phi.edge_count) * (phi.states * phi.states + overhead));
  thread_local const auto cuts = std::make_unique<Cuts>();
  if (phi.states == 2 && sweeps > 0 && Cuts::can_take(phi) && cuts->search(phi, y) == 0) return true;
  if (sweeps < fewest_sweeps) return false;
  thread_local const auto messages = std::make_unique<Trws>();
  const double bound = messages->run(phi, std::min(sweeps, most_sweeps), rounding, y);
  const double score = phi.score(y);
  return std::isfinite(score) && bound - score <= rounding * std::abs(score);
}

class Search {
 public:
  void run(const Schedule& schedule, const ssvm::Potentials& phi, ssvm::Output y) {
    live_.keep_all(phi);
    const std::size_t cost_of_round = (phi.parts + phi.edge_count) * phi.states * phi.states / steps_per_entry;
    bool has_dropped = false;
    while (place_tables(schedule) > cost_of_round && live_.drop_dead_ends(schedule.links)) has_dropped = true;
    if (is_solved_without_tables(phi, table_starts_.back(), y)) return;
    if (has_dropped) live_.pack();
    tables_.resize(std::max(tables_.size(), table_starts_.back()));
    next_entry_ = tables_.data();
    for (const Schedule::Step& step : schedule.steps) {
      find_factors(schedule, step, phi);
      fill_table(step.scope.size(), live_.unary(step.node));
    }
    for (auto step = schedule.steps.rbegin(); step != schedule.steps.rend(); ++step)
      y[step->node] = live_.of(step->node).size() > 1 ? best_choice(schedule, *step, phi, y) : 0;
    for (std::size_t node = 0; node < y.size(); ++node) y[node] = live_.of(node)[y[node]];
  }

 private:
  /// A table, at the entry for the scope's present states and the node's state 0.
  struct Factor {
    const double* at;
    std::size_t node_stride;
  };
  /// Level k has the factors that depend on axis k and on no faster one, so they are added only when it moves.
  struct Level {
    std::size_t states = 0;  // of axis k
    std::vector<Factor*> factors;
    std::vector<double> sums;
    std::vector<std::pair<Factor*, std::ptrdiff_t>> strides;  // of every factor that depends on axis k
  };

  /// Returns how many entries they have.
  std::size_t place_tables(const Schedule& schedule) {
    table_starts_.assign(1, 0);
    for (const Schedule::Step& step : schedule.steps) {
      std::size_t size = 1;
      for (const std::uint32_t node : step.scope) size *= live_.of(node).size();
      table_starts_.push_back(table_starts_.back() + size);
    }
    return table_starts_.back();
  }

  /// Which of its live states the step's node takes, given those of its scope.
  std::int32_t best_choice(const Schedule& schedule, const Schedule::Step& step, const ssvm::Potentials& phi,
                           ssvm::ConstOutput choices) {
    find_factors(schedule, step, phi);
    const double* sums = live_.unary(step.node);
    for (std::size_t level = step.scope.size(); level > 0; --level) {
      sums = add_level(level, sums);
      move_along(level - 1, choices[step.scope[level - 1]]);
    }
    sums = add_level(0, sums);
    return static_cast<std::int32_t>(std::max_element(sums, sums + states_) - sums);
  }

  void find_factors(const Schedule& schedule, const Schedule::Step& step, const ssvm::Potentials& phi) {
    states_ = live_.of(step.node).size();
    levels_.resize(std::max(levels_.size(), step.scope.size() + 1));
    for (std::size_t k = 0; k <= step.scope.size(); ++k) {
      Level& level = levels_[k];
      level.states = k < step.scope.size() ? live_.of(step.scope[k]).size() : 1;
      level.factors.clear();
      level.sums.resize(phi.states);
      level.strides.clear();
    }
    factors_.resize(step.edges.size() + step.earlier_steps.size());
    Factor* factor = factors_.data();
    const auto level_of = [&](std::uint32_t node) -> Level& {
      return levels_[std::ranges::find(step.scope, node) - step.scope.begin()];
    };
    for (const std::size_t e : step.edges) {
      const ssvm::Table pairs = live_.pairs(e);
      const bool leads = phi.edge(e).from == step.node;
      Level& level = level_of(leads ? phi.edge(e).to : phi.edge(e).from);
      level.strides.emplace_back(factor, leads ? 1 : pairs.stride);
      level.factors.push_back(factor);
      *factor++ = {pairs.data, leads ? pairs.stride : 1};
    }
    for (const std::size_t s : step.earlier_steps) {
      const Schedule::Step& earlier = schedule.steps[s];
      for (std::size_t axis = 1, stride = 1; axis < earlier.scope.size(); ++axis) {
        stride *= live_.of(earlier.scope[axis - 1]).size();
        level_of(earlier.scope[axis]).strides.emplace_back(factor, stride);
      }
      auto& level = earlier.scope.size() > 1 ? level_of(earlier.scope[1]) : levels_[step.scope.size()];
      level.factors.push_back(factor);
      *factor++ = {&tables_[table_starts_[s]], 1};
    }
  }

  void move_along(std::size_t axis, std::ptrdiff_t states) {
    for (const auto& [factor, stride] : levels_[axis].strides) factor->at += states * stride;
  }

  /// The node's score in each state, given that over the slower levels.
  const double* add_level(std::size_t level, const double* slower) {
    double* const sums = levels_[level].sums.data();
    for (const Factor* factor : levels_[level].factors) {
      for (std::size_t state = 0; state < states_; ++state)
        sums[state] = slower[state] + factor->at[state * factor->node_stride];
      slower = sums;
    }
    return slower;
  }

  /// Goes through all states of the axes below `level`.
  void fill_table(std::size_t level, const double* slower) {
    const double* const sums = add_level(level, slower);
    if (level == 0) return void(*next_entry_++ = std::ranges::max(std::span(sums, states_)));
    const std::size_t along = levels_[level - 1].states;
    if (level == 1 && along <= most_unrolled) return fill_run(sums);
    if (along == 1) return fill_table(level - 1, sums);
    for (std::size_t state = 0; state < along; ++state, move_along(level - 1, 1)) fill_table(level - 1, sums);
    move_along(level - 1, -static_cast<std::ptrdiff_t>(along));
  }

  /// Goes through the fastest axis, where nearly all the time is spent. With few states, loops of a known length keep
  /// its sums in registers.
  template <std::size_t Along = 1>
  void fill_run(const double* slower) {
    if constexpr (Along < most_unrolled) {
      if (levels_[0].states > Along) return fill_run<Along + 1>(slower);
    }
    std::array<double, Along> best;
    best.fill(ssvm::forbidden);
    for (std::size_t state = 0; state < states_; ++state) {
      std::array<double, Along> sums;
      sums.fill(slower[state]);
      for (const auto& [factor, stride] : levels_[0].strides) {
        const double* const entries = factor->at + state * factor->node_stride;
        for (std::size_t along = 0; along < Along; ++along) sums[along] += entries[along * stride];
      }
      for (std::size_t along = 0; along < Along; ++along) best[along] = std::max(best[along], sums[along]);
    }
    next_entry_ = std::ranges::copy(best, next_entry_).out;
  }

  static constexpr std::size_t most_unrolled = 8;

  LiveStates live_;
  std::size_t states_ = 0;  // of the present step's node
  std::vector<std::size_t> table_starts_;
  std::vector<double> tables_;
  double* next_entry_ = nullptr;
  std::vector<Factor> factors_;
  std::vector<Level> levels_;
};

bool is_chain(const ssvm::Case& graph) {
  for (std::size_t e = 0; e < graph.edge_count; ++e) {
    if (graph.edge(e).from != e || graph.edge(e).to != e + 1) return false;
  }
  return graph.edge_count + 1 == graph.parts;
}

/// As its schedule would have it, which takes longer to make than a chain takes to search.
double work_of_chain(const ssvm::Case& chain) {
  return static_cast<double>((chain.edge_count * chain.states + 1) * chain.states);
}

class Elimination {
 public:
  static constexpr ssvm::About about{.name = "elimination",
                                     .help = "variable elimination, for graphs of small treewidth",
                                     .structures = "graph chain label-set"};

  double effort(const ssvm::Shape& shape) const {
    const ssvm::Example none{};
    const ssvm::Case graph(ssvm_case{&none, shape, nullptr});
    const double work = is_chain(graph) ? work_of_chain(graph) : schedule_for(graph).work;
    return work > practical_work ? HUGE_VAL : 4 * work;
  }

  void argmax(const ssvm::Potentials& phi, ssvm::Output y) const {
    thread_local const auto search = std::make_unique<Search>();
    search->run(possible_schedule_for(phi), phi, y);
  }

  double marginals(const ssvm::Potentials& phi, const ssvm::Potentials& p) const {
    return SumProduct(possible_schedule_for(phi), phi).run(p);
  }

 private:
  const Schedule& possible_schedule_for(const ssvm::Case& graph) const {
    const Schedule& schedule = schedule_for(graph);
    if (schedule.work > Schedule::possible_work)
      throw std::runtime_error("the graph's treewidth is too large; use the oracle graph-cut or message-passing");
    return schedule;
  }

  const Schedule& schedule_for(const ssvm::Case& graph) const {
    std::vector<std::size_t> key{graph.parts, graph.states};
    for (std::size_t e = 0; e < graph.edge_count; ++e)
      key.push_back(graph.edge(e).from * graph.parts + graph.edge(e).to);
    const std::scoped_lock lock(mutex_);
    return schedules_.try_emplace(std::move(key), graph).first->second;
  }

  mutable std::mutex mutex_;
  mutable std::map<std::vector<std::size_t>, Schedule> schedules_;
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<Elimination>())
