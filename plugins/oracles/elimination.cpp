// Exact search on a graph by variable elimination. Removing a node leaves a table, over its neighbours'
// states, of the best that it and all removed into it can score. The cost is states^(treewidth + 1).
#include <cmath>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <ssvm/plugin.hpp>
#include <utility>

namespace {

/// Entries of all of one search's tables. Training needs a thousand searches of each example.
constexpr double practical_work = 1e7;
constexpr double possible_work = 2e9;

/// The order of removal, which depends on the graph alone.
struct Schedule {
  struct Step {
    std::uint32_t node;
    std::vector<std::uint32_t> scope;  // the neighbours that are left; the first changes fastest in the table
    std::vector<std::size_t> edges, earlier_steps;  // what this step absorbs
    std::size_t table_start, table_size;
  };

  explicit Schedule(const ssvm::Case& graph) {
    std::vector<std::set<std::uint32_t>> neighbours(graph.parts);
    for (std::size_t e = 0; e < graph.edge_count; ++e) {
      neighbours[graph.edge(e).from].insert(graph.edge(e).to);
      neighbours[graph.edge(e).to].insert(graph.edge(e).from);
    }
    if (!order_by_least_fill(neighbours, static_cast<double>(graph.states))) return;
    std::vector<std::size_t> step_of(graph.parts);
    for (std::size_t s = 0; s < steps.size(); ++s) step_of[steps[s].node] = s;
    for (std::size_t e = 0; e < graph.edge_count; ++e) {
      steps[std::min(step_of[graph.edge(e).from], step_of[graph.edge(e).to])].edges.push_back(e);
    }
    for (std::size_t s = 0; s < steps.size(); ++s) {
      // The node that goes next is the table's fastest axis, so the step that absorbs it reads in runs.
      std::ranges::sort(steps[s].scope, {}, [&](std::uint32_t node) { return step_of[node]; });
      if (!steps[s].scope.empty()) steps[step_of[steps[s].scope[0]]].earlier_steps.push_back(s);
    }
  }

  /// Greedily takes the node whose removal joins the fewest new pairs. False if the work is out of reach.
  bool order_by_least_fill(std::vector<std::set<std::uint32_t>>& neighbours, double states) {
    const auto fill_of = [&](std::uint32_t node) {
      const auto& around = neighbours[node];
      if (around.size() > 32) return std::pair(SIZE_MAX, around.size());
      std::size_t fill = 0;
      for (const std::uint32_t a : around)
        fill += std::ranges::count_if(around, [&](std::uint32_t b) { return a < b && !neighbours[a].contains(b); });
      return std::pair(fill, around.size());
    };
    std::vector<std::pair<std::size_t, std::size_t>> fills;
    std::set<std::pair<std::pair<std::size_t, std::size_t>, std::uint32_t>> queue;
    for (std::uint32_t node = 0; node < neighbours.size(); ++node)
      queue.emplace(fills.emplace_back(fill_of(node)), node);
    while (!queue.empty()) {
      const std::uint32_t node = queue.extract(queue.begin()).value().second;
      const std::vector scope(neighbours[node].begin(), neighbours[node].end());
      const double size = std::pow(states, scope.size());
      if ((work += size * states) > possible_work) return false;
      steps.push_back({node, scope, {}, {}, table_entries, static_cast<std::size_t>(size)});
      table_entries += steps.back().table_size;
      for (const std::uint32_t a : scope) {
        neighbours[a].insert(scope.begin(), scope.end());
        neighbours[a].erase(a);
        neighbours[a].erase(node);
      }
      for (const std::uint32_t a : scope) {
        queue.erase({fills[a], a});
        queue.emplace(fills[a] = fill_of(a), a);
      }
    }
    return true;
  }

  std::vector<Step> steps;
  double work = 0;
  std::size_t table_entries = 0;
};

class Search {
 public:
  void run(const Schedule& schedule, const ssvm::Potentials& phi, ssvm::Output y) {
    tables_.resize(schedule.table_entries);
    sums_.resize(phi.states);
    std::ranges::fill(y, 0);
    for (const Schedule::Step& step : schedule.steps) {
      find_factors(schedule, step, phi);
      for (std::size_t entry = 0; entry < step.table_size; ++entry) {
        tables_[step.table_start + entry] = std::ranges::max(sum_factors(phi, step.node));
        advance(step, phi.states, y);
      }
    }
    for (auto step = schedule.steps.rbegin(); step != schedule.steps.rend(); ++step) {
      find_factors(schedule, *step, phi);
      for (std::size_t axis = 0; axis < step->scope.size(); ++axis) move_along(axis, y[step->scope[axis]]);
      const std::vector<double>& sums = sum_factors(phi, step->node);
      y[step->node] = static_cast<std::int32_t>(std::ranges::max_element(sums) - sums.begin());
    }
  }

 private:
  /// A table, at the entry for the scope's present states and the node's state 0.
  struct Factor {
    const double* at;
    std::size_t node_stride;
  };

  void find_factors(const Schedule& schedule, const Schedule::Step& step, const ssvm::Potentials& phi) {
    const std::size_t count = step.edges.size() + step.earlier_steps.size();
    factors_.clear();
    strides_.assign(step.scope.size() * count, 0);
    const auto set_stride = [&](std::uint32_t node, std::size_t stride) {
      strides_[(std::ranges::find(step.scope, node) - step.scope.begin()) * count + factors_.size()] =
          static_cast<std::ptrdiff_t>(stride);
    };
    for (const std::size_t e : step.edges) {
      const ssvm::Table pairs = phi.pairs(e);
      const bool leads = phi.edge(e).from == step.node;
      set_stride(leads ? phi.edge(e).to : phi.edge(e).from, leads ? 1 : pairs.stride);
      factors_.push_back({pairs.data, leads ? pairs.stride : 1});
    }
    for (const std::size_t s : step.earlier_steps) {
      const Schedule::Step& earlier = schedule.steps[s];
      for (std::size_t axis = 1, stride = 1; axis < earlier.scope.size(); ++axis)
        set_stride(earlier.scope[axis], stride *= phi.states);
      factors_.push_back({&tables_[earlier.table_start], 1});
    }
  }

  void move_along(std::size_t axis, std::ptrdiff_t states) {
    for (std::size_t f = 0; f < factors_.size(); ++f) factors_[f].at += states * strides_[axis * factors_.size() + f];
  }

  /// Counts the scope's states, kept in y, on by one; after the last they are all 0 again.
  void advance(const Schedule::Step& step, std::size_t states, ssvm::Output y) {
    for (std::size_t axis = 0; axis < step.scope.size(); ++axis) {
      std::int32_t& state = y[step.scope[axis]];
      if (++state < static_cast<std::int32_t>(states)) return move_along(axis, 1);
      move_along(axis, 1 - std::exchange(state, 0));
    }
  }

  const std::vector<double>& sum_factors(const ssvm::Potentials& phi, std::size_t node) {
    for (std::size_t state = 0; state < sums_.size(); ++state) {
      double sum = phi.unary(node, state);
      for (const Factor& factor : factors_) sum += factor.at[state * factor.node_stride];
      sums_[state] = sum;
    }
    return sums_;
  }

  std::vector<double> tables_, sums_;
  std::vector<Factor> factors_;
  std::vector<std::ptrdiff_t> strides_;  // axis × factor
};

class Elimination {
 public:
  static constexpr ssvm::About about{.name = "elimination",
                                     .help = "variable elimination, for graphs of small treewidth",
                                     .structures = "graph chain label-set"};

  double effort(const ssvm::Shape& shape) const {
    const ssvm::Example none{};
    const double work = schedule_for(ssvm_case{&none, shape, nullptr}).work;
    return work > practical_work ? HUGE_VAL : 4 * work;
  }

  void argmax(const ssvm::Potentials& phi, ssvm::Output y) const {
    const Schedule& schedule = schedule_for(phi);
    if (schedule.work > possible_work)
      throw std::runtime_error("the graph's treewidth is too large; use the oracle message-passing");
    thread_local const auto search = std::make_unique<Search>();
    search->run(schedule, phi, y);
  }

 private:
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
