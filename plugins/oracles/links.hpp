#pragma once

#include <ssvm/plugin.hpp>

/// An edge, as one of its ends sees it.
struct Link {
  std::size_t edge;
  std::uint32_t neighbour;
  bool leads;  // this end's states are the rows of the edge's table
};

/// Of each node.
using Links = std::vector<std::vector<Link>>;

inline Links links_of(const ssvm::Case& graph) {
  Links links(graph.parts);
  for (std::size_t e = 0; e < graph.edge_count; ++e) {
    const auto [from, to] = graph.edge(e);
    links[from].push_back({e, to, true});
    links[to].push_back({e, from, false});
  }
  return links;
}
