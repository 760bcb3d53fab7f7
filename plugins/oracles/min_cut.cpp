#include "min_cut.hpp"

#include <algorithm>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <cmath>
#include <numeric>
#include <ranges>

/// Each node's arcs lie together: first those back to the source and on to the sink, then one for each of its edges.
class MinCut::Network {
 public:
  Network(std::uint32_t nodes, const std::vector<ssvm::Edge>& edges)
      : source_(nodes),
        sink_(nodes + 1),
        start_(nodes + 3),
        colours_(nodes + 2),
        distances_(nodes + 2),
        predecessors_(nodes + 2),
        reached_by_(nodes, none) {
    std::vector<ssvm::Edge> links;
    for (std::uint32_t node = 0; node < nodes; ++node) links.insert(links.end(), {{node, source_}, {node, sink_}});
    links.insert(links.end(), edges.begin(), edges.end());
    for (const auto& [from, to] : links) {
      ++start_[from + 1];
      ++start_[to + 1];
    }
    std::partial_sum(start_.begin(), start_.end(), start_.begin());
    std::vector<std::uint32_t> next = start_;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> ends(start_.back());
    reverse_.resize(ends.size());
    for (const auto& [from, to] : links) {
      const Arc there(from, next[from]++);
      const Arc back(to, next[to]++);
      ends[there.idx] = {from, to};
      ends[back.idx] = {to, from};
      reverse_[there.idx] = back;
      reverse_[back.idx] = there;
      if (to < nodes) arc_of_edge_.push_back(there.idx);
    }
    graph_ = Graph(boost::edges_are_sorted, ends.begin(), ends.end(), nodes + 2);
    capacities_.resize(ends.size());
    residuals_.resize(ends.size());
  }

  /// For only the edge's `from` end being on, and for only its `to` end.
  void charge(std::size_t e, double for_from, double for_to) {
    capacities_[arc_of_edge_[e]] = for_from;
    capacities_[reverse_[arc_of_edge_[e]].idx] = for_to;
  }

  void solve(const std::vector<double>& gains) {
    for (std::uint32_t node = 0; node < source_; ++node) {
      capacities_[terminal_arc(node, true)] = std::max(gains[node], 0.0);
      capacities_[terminal_arc(node, false)] = std::max(-gains[node], 0.0);
    }
    const auto nodes = get(boost::vertex_index, graph_);
    const auto by_node = [&](auto& values) { return boost::make_iterator_property_map(values.begin(), nodes); };
    const auto arcs = get(boost::edge_index, graph_);
    const auto by_arc = [&](auto& values) { return boost::make_iterator_property_map(values.begin(), arcs); };
    boost::boykov_kolmogorov_max_flow(graph_, by_arc(capacities_), by_arc(residuals_), by_arc(reverse_),
                                      by_node(predecessors_), by_node(colours_), by_node(distances_), nodes, source_,
                                      sink_);
  }

  bool is_on(std::size_t node) const { return colours_[node] == boost::black_color; }

  double cost_of_flip(std::uint32_t node) {
    double flow = 0;
    bool may_be_more = true;
    while (may_be_more) may_be_more = augment_from(node, flow);
    for (const auto& [arc, residual] : std::views::reverse(changes_)) residuals_[arc] = residual;
    changes_.clear();
    return flow;
  }

 private:
  using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                   boost::no_property, std::uint32_t, std::uint32_t>;
  using Arc = Graph::edge_descriptor;
  static constexpr std::uint32_t none = UINT32_MAX;

  /// That from the source, or else that to the sink.
  std::uint32_t terminal_arc(std::uint32_t node, bool of_source) const {
    return of_source ? reverse_[start_[node]].idx : start_[node] + 1;
  }

  /// Adds the flow between the root and its own terminal that one breadth-first tree can carry. Returns true as soon as
  /// an arc of the tree is full, since another tree may carry more.
  bool augment_from(std::uint32_t root, double& flow) {
    const bool of_source = is_on(root);
    bool is_blocked = false;
    queue_.assign(1, root);
    for (std::size_t k = 0; k < queue_.size(); ++k) {
      const std::uint32_t node = queue_[k];
      if (residuals_[terminal_arc(node, of_source)] > 0) {
        flow += push_along_tree(node, root);
        is_blocked = std::isfinite(flow) && residuals_[terminal_arc(node, of_source)] > 0;
        if (is_blocked || std::isinf(flow)) break;
      }
      for (std::uint32_t arc = start_[node] + 2; arc < start_[node + 1]; ++arc) {
        const std::uint32_t other = reverse_[arc].src;
        if (other == root || reached_by_[other] != none || residuals_[along_flow(arc, of_source)] <= 0) continue;
        reached_by_[other] = arc;
        queue_.push_back(other);
      }
    }
    for (const std::uint32_t node : queue_) reached_by_[node] = none;
    return is_blocked;
  }

  /// Flow from the source runs toward the root, against the arcs of the tree.
  std::uint32_t along_flow(std::uint32_t arc, bool of_source) const { return of_source ? reverse_[arc].idx : arc; }

  double push_along_tree(std::uint32_t leaf, std::uint32_t root) {
    const bool of_source = is_on(root);
    path_.assign(1, terminal_arc(leaf, of_source));
    for (std::uint32_t node = leaf; node != root; node = reverse_[reverse_[reached_by_[node]].idx].src)
      path_.push_back(along_flow(reached_by_[node], of_source));
    double amount = HUGE_VAL;
    for (const std::uint32_t arc : path_) amount = std::min(amount, residuals_[arc]);
    if (std::isinf(amount)) return amount;
    for (const std::uint32_t arc : path_) {
      change(arc, -amount);
      change(reverse_[arc].idx, amount);
    }
    return amount;
  }

  void change(std::uint32_t arc, double amount) {
    changes_.emplace_back(arc, residuals_[arc]);
    residuals_[arc] += amount;
  }

  std::uint32_t source_, sink_;
  Graph graph_;
  std::vector<std::uint32_t> start_, arc_of_edge_;
  std::vector<Arc> reverse_;
  std::vector<double> capacities_, residuals_;
  std::vector<boost::default_color_type> colours_;
  std::vector<long> distances_;
  std::vector<Arc> predecessors_;

  std::vector<std::uint32_t> reached_by_, queue_, path_;
  std::vector<std::pair<std::uint32_t, double>> changes_;  // the residuals as they were
};

MinCut::MinCut() = default;
MinCut::~MinCut() = default;

/// Pictures of one size share their network.
void MinCut::reset(const ssvm::Case& graph) {
  bool is_same = network_ && gains_.size() == graph.parts && edges_.size() == graph.edge_count;
  edges_.resize(graph.edge_count);
  for (std::size_t e = 0; e < edges_.size(); ++e) {
    is_same = is_same && edges_[e].from == graph.edge(e).from && edges_[e].to == graph.edge(e).to;
    edges_[e] = graph.edge(e);
  }
  if (!is_same) network_ = std::make_unique<Network>(graph.parts, edges_);
  gains_.assign(graph.parts, 0);
}

// The ends share what both gain by being on, as evenly as leaves no negative charge for disagreeing. A huge penalty on
// one pair of states thus stays in its own arc, and does not round the gains away.
void MinCut::add_edge(std::size_t e, double off_off, double off_on, double on_off, double on_on) {
  const double half = (on_on - off_off) / 2;
  const auto gain_between = [&](double alone, double beside_other) {
    return std::max(alone, std::min(half, beside_other));
  };
  const double of_from = gain_between(on_off - off_off, on_on - off_on);
  const double of_to = gain_between(off_on - off_off, on_on - on_off);
  gains_[edges_[e].from] += of_from;
  gains_[edges_[e].to] += of_to;
  network_->charge(e, of_from - (on_off - off_off), of_to - (off_on - off_off));
}

void MinCut::solve() { network_->solve(gains_); }
bool MinCut::is_on(std::size_t node) const { return network_->is_on(node); }
double MinCut::cost_of_flip(std::size_t node) { return network_->cost_of_flip(node); }
