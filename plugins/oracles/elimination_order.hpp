#pragma once

#include <cmath>
#include <set>
#include <utility>

#include "links.hpp"

/// The order of removal, which depends on the graph alone.
struct Schedule {
  /// Entries of all the tables.
  static constexpr double possible_work = 2e9;

  struct Step {
    std::uint32_t node;
    std::vector<std::uint32_t> scope;  // the neighbours that are left; the first changes fastest in the table
    std::vector<std::size_t> edges, earlier_steps;  // what this step absorbs
  };

  explicit Schedule(const ssvm::Case& graph) : links(links_of(graph)) {
    std::vector<std::set<std::uint32_t>> neighbours(graph.parts);
    for (std::size_t node = 0; node < graph.parts; ++node) {
      for (const Link& link : links[node]) neighbours[node].insert(link.neighbour);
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
      work += std::pow(states, scope.size() + 1);
      if (work > possible_work) return false;
      steps.push_back({node, scope, {}, {}});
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

  Links links;
  std::vector<Step> steps;
  double work = 0;
};
