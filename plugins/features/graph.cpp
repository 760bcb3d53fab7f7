// Ψ(x, y) puts each node's row in the block of its label, and each edge's row in the block of its two
// labels, in the direction in which the edge is listed.
#include <ssvm/plugin.hpp>

namespace {

struct Graph {
  static constexpr ssvm::About about{.name = "graph",
                                     .help = "a label per node, and weights for edge features and label pairs",
                                     .suits = SSVM_GRAPHS,
                                     .unknown_labels = true};

  explicit Graph(const ssvm::Setup& setup) : labels(setup.labels.size()) {}

  ssvm::Layout layout() const {
    return {.structure = "graph", .input = {"unary", labels}, .edge = {"pairwise", labels * labels}};
  }

  ssvm::Shape shape(const ssvm::Example& x) const {
    return {.parts = x.lines, .states = labels, .edge_count = x.edge_count, .edges = x.edges};
  }

  void terms(const ssvm::Case& task, ssvm::ConstOutput y, ssvm::Terms psi) const {
    for (std::size_t node = 0; node < y.size(); ++node) psi.input(node, y[node]);
    for (std::size_t e = 0; e < task.edge_count; ++e) psi.edge(e, y[task.edge(e).from] * labels + y[task.edge(e).to]);
  }

  std::size_t labels;
};

}  // namespace

SSVM_EXPORT(ssvm::features<Graph>())
