// The best output of a graph whose nodes are off or on, and whose edges only ever charge for disagreeing. It is a
// minimum cut between a source, whose side is on, and a sink (Greig, Porteous and Seheult, 1989).
#pragma once

#include <memory>
#include <ssvm/views.hpp>
#include <vector>

class MinCut {
 public:
  MinCut();
  ~MinCut();

  /// Starts a problem on these nodes and edges, with no gains. Each edge must then be added once.
  void reset(const ssvm::Case& graph);
  /// Adds to what the node gains by being on. It may be infinite.
  void add_gain(std::size_t node, double gain) { gains_[node] += gain; }
  /// Adds the table of an edge, by the states of its `from` and `to` ends. It must be submodular but for rounding.
  void add_edge(std::size_t e, double off_off, double off_on, double on_off, double on_on);

  void solve();
  bool is_on(std::size_t node) const;
  /// How much less the best output scores in which the node takes its other state. That is the further flow that would
  /// pass if the node were tied to the other side (Kohli and Torr, 2006), and it mostly comes from close by.
  double cost_of_flip(std::size_t node);

 private:
  class Network;

  std::vector<ssvm::Edge> edges_;
  std::vector<double> gains_;
  std::unique_ptr<Network> network_;
};
