// Ψ(x, y) puts each node's row in the block of its label, and each edge's row in a block that its two labels choose.
#include <charconv>
#include <set>
#include <ssvm/plugin.hpp>

#include "hidden.hpp"

namespace {

constexpr ssvm::Option edges_option(const char* usual) {
  return {"edges", SSVM_TEXT, usual, "weights for each ordered pair of labels, each unordered pair, or agreeing",
          "directed symmetric potts"};
}
constexpr ssvm::Option antisymmetric_option{"antisymmetric", SSVM_TEXT, "none",
                                            "edge features that change sign with the direction, as one quoted list"};
constexpr std::array graph_options{edges_option("directed"), antisymmetric_option, hidden_option};
constexpr std::array grid_options{
    edges_option("symmetric"), antisymmetric_option, hidden_option,
    ssvm::Option{"neighbours", SSVM_TEXT, "4", "of each pixel, for pictures in Python", "4 8"},
    ssvm::Option{"contrast", SSVM_TEXT, "true", "whether their edges tell how alike two pixels are", "true false"}};

std::set<std::uint64_t> indices_in(std::string_view list) {
  std::set<std::uint64_t> indices;
  if (list == "none") return indices;
  constexpr std::string_view separators = ", ";
  for (std::size_t at = list.find_first_not_of(separators); at < list.size();
       at = list.find_first_not_of(separators, at)) {
    std::uint64_t index = 0;
    const auto [end, error] = std::from_chars(&list[at], list.data() + list.size(), index);
    if (error != std::errc()) throw std::runtime_error("features.antisymmetric must list the indices of edge features");
    indices.insert(index);
    at = end - list.data();
  }
  return indices;
}

class Graph {
 public:
  static constexpr ssvm::About about{.name = "graph",
                                     .help = "a label per node, and weights for edge features and label pairs",
                                     .options = graph_options,
                                     .suits = SSVM_GRAPHS,
                                     .unknown_labels = true};

  explicit Graph(const ssvm::Setup& setup)
      : hidden_(hidden_states(setup.options)),
        states_(setup.labels.size() * hidden_),
        is_directed_(setup.options.text("edges") == "directed"),
        is_potts_(setup.options.text("edges") == "potts"),
        antisymmetric_(indices_in(setup.options.text("antisymmetric"))) {
    if (is_potts_ && !antisymmetric_.empty())
      throw std::runtime_error("a Potts edge has no direction, so none of its features can be antisymmetric");
  }

  ssvm::Layout layout() const {
    const unsigned splitting = antisymmetric_.empty() ? 0U : unsigned{SSVM_SPLIT_EDGES};
    const unsigned skipping = is_directed_ && antisymmetric_.empty() ? unsigned{SSVM_SKIP_POTENTIALS} : 0U;
    return {.structure = "graph",
            .input = {"unary", states_},
            .edge = {"pairwise", is_potts_ ? 1 : states_ * states_},
            .flags = splitting | skipping | hidden_flag(hidden_)};
  }

  ssvm::Shape shape(const ssvm::Example& x) const {
    return {.parts = x.lines, .states = states_, .edge_count = x.edge_count, .edges = x.edges};
  }

  bool is_antisymmetric(std::uint64_t feature) const { return antisymmetric_.contains(feature); }

  void terms(const ssvm::Case& task, ssvm::ConstOutput y, ssvm::Terms psi) const {
    for (std::size_t node = 0; node < y.size(); ++node) psi.input(node, y[node]);
    const auto add = [&](std::size_t row, std::size_t column, double sign) { psi.edge(row, column, sign); };
    for (std::size_t e = 0; e < task.edge_count; ++e) each_term(task, e, y[task.edge(e).from], y[task.edge(e).to], add);
  }

  void expected_terms(const ssvm::Case& task, const ssvm::Marginal& marginal, ssvm::Terms psi) const {
    if (marginal.is_edge == 0) return psi.input(marginal.index, marginal.state, marginal.probability);
    each_term(
        task, marginal.index, marginal.state, marginal.other,
        [&](std::size_t row, std::size_t column, double sign) { psi.edge(row, column, sign * marginal.probability); });
  }

  void potentials(const ssvm::Scores& theta, const ssvm::Potentials& phi) const {
    std::copy_n(theta.input.data, phi.parts * theta.input.stride, phi.unary.data);
    for (std::size_t e = 0; e < phi.edge_count; ++e) {
      for (std::size_t a = 0; a < states_; ++a) {
        for (std::size_t b = 0; b < states_; ++b) {
          each_term(phi, e, a, b, [&](std::size_t row, std::size_t column, double sign) {
            phi.pair(e, a, b) += sign * theta.edge(row, column);
          });
        }
      }
    }
  }

 private:
  /// Of one edge, whose ends are in the states a and b. An unordered pair has the column of its ascending order.
  template <class Visit>
  void each_term(const ssvm::Case& task, std::size_t e, std::size_t a, std::size_t b, const Visit& visit) const {
    if (is_potts_) {
      if (a == b) visit(e, 0, 1);
      return;
    }
    const std::size_t unordered = std::min(a, b) * states_ + std::max(a, b);
    visit(e, is_directed_ ? a * states_ + b : unordered, 1);
    if (a != b && !antisymmetric_.empty()) visit(task.edge_count + e, unordered, a < b ? 1 : -1);
  }

  std::size_t hidden_, states_;
  bool is_directed_, is_potts_;
  std::set<std::uint64_t> antisymmetric_;
};

/// The Python package makes each picture's edges, by these options.
struct Grid : Graph {
  static constexpr ssvm::About about{.name = "grid",
                                     .help = "a graph of pixels, with symmetric edges",
                                     .options = grid_options,
                                     .unknown_labels = true};

  using Graph::Graph;
};

}  // namespace

SSVM_EXPORT(ssvm::features<Graph>(), ssvm::features<Grid>())
