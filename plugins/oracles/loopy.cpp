// The oracles for graphs that are too dense to search exactly. Each returns an upper bound beside its output.
#include <functional>
#include <memory>
#include <ssvm/plugin.hpp>

#include "cuts.hpp"
#include "loopy_marginals.hpp"
#include "masks.hpp"
#include "trws.hpp"

namespace {

constexpr std::array options{
    ssvm::Option{"sweeps", SSVM_INTEGER, "200", "the most sweeps of messages over the nodes in one search"}};
constexpr double closeness = 1e-10;
/// Beyond so many edges, a cut that is not exact is not followed by messages, which would take a hundred times as long.
constexpr std::size_t most_edges_for_messages = 20'000;

struct MessagePassing {
  static constexpr ssvm::About about{.name = "message-passing",
                                     .help = "TRW-S with an upper bound, for any graph",
                                     .options = options,
                                     .structures = "graph chain label-set",
                                     .guarantee = SSVM_BOUNDED};

  explicit MessagePassing(const ssvm::Setup& setup) : sweeps(setup.options.number("sweeps")) {
    if (sweeps < 1 || sweeps > 1e9) throw std::runtime_error("oracle.sweeps must be from 1 to 1e9");
  }

  static double effort(const ssvm::Shape& shape) {
    return 30.0 * static_cast<double>((shape.edge_count * shape.states + shape.parts) * shape.states);
  }

  double argmax(const ssvm::Potentials& phi, ssvm::Output y) const {
    return search_past_masks(phi, y, std::bind_front(&MessagePassing::search, this));
  }

  double search(const ssvm::Potentials& phi, ssvm::Output y) const {
    thread_local const auto messages = std::make_unique<Trws>();
    return messages->run(phi, static_cast<std::size_t>(sweeps), closeness, y);
  }

  void max_marginals(const ssvm::Potentials& phi, const ssvm::Table& scores) const {
    std::vector<std::int32_t> y(phi.parts);
    argmax(phi, y);
    loopy_max_marginals(phi, y, scores,
                        [&](const ssvm::Potentials& restricted, ssvm::Output z) { argmax(restricted, z); });
  }

  double sweeps;
};

class GraphCut {
 public:
  static constexpr ssvm::About about{.name = "graph-cut",
                                     .help = "exact on two labels that attract; otherwise TRW-S and α-expansion",
                                     .options = options,
                                     .structures = "graph chain label-set",
                                     .guarantee = SSVM_BOUNDED};

  explicit GraphCut(const ssvm::Setup& setup) : messages_(setup) {}

  static double effort(const ssvm::Shape& shape) {
    return MessagePassing::effort(shape) * (shape.states == 2 ? 0.25 : 2);
  }

  double argmax(const ssvm::Potentials& phi, ssvm::Output y) const {
    return search_past_masks(phi, y, std::bind_front(&GraphCut::search, this));
  }

  void max_marginals(const ssvm::Potentials& phi, const ssvm::Table& scores) const {
    std::vector<std::int32_t> y(phi.parts);
    if (phi.states == 2 && Cuts::can_take(phi) && largest_entry(phi) <= most_depth) {
      cuts().search(phi, y);
      if (cuts().was_submodular()) return cuts().max_marginals(phi, y, scores);
    }
    argmax(phi, y);
    loopy_max_marginals(phi, y, scores,
                        [&](const ssvm::Potentials& restricted, ssvm::Output z) { argmax(restricted, z); });
  }

 private:
  double search(const ssvm::Potentials& phi, ssvm::Output y) const {
    if (!Cuts::can_take(phi)) return messages_.search(phi, y);
    double bound = HUGE_VAL;
    if (phi.states == 2) {
      const double excess = cuts().search(phi, y);
      bound = phi.score(y) + excess;
      if (excess == 0 || phi.edge_count > most_edges_for_messages) return bound;
    }
    bound = std::min(bound, messages_.search(phi, y));
    if (const double score = phi.score(y); bound - score > closeness * std::abs(score)) cuts().expand(phi, y);
    return bound;
  }

  static Cuts& cuts() {
    thread_local const auto own = std::make_unique<Cuts>();
    return *own;
  }

  MessagePassing messages_;
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<MessagePassing>(), ssvm::oracle<GraphCut>())
