// Ψ(x, y) puts each position's row in the block of its label, and counts the transitions.
#include <ssvm/plugin.hpp>

namespace {

class Chain {
 public:
  static constexpr ssvm::About about{.name = "chain", .help = "a label per position, and weights for label pairs"};

  explicit Chain(const ssvm::Setup& setup) : labels_(setup.labels) {}

  ssvm::Layout layout() const {
    const std::size_t count = labels_.size();
    return {.structure = "chain", .input = {"unary", count}, .constant = {"transition", count, count}};
  }

  ssvm::Shape shape(const ssvm::Example& x) const {
    return {.parts = x.lines, .states = labels_.size(), .edge_count = x.lines - 1};
  }

  static void terms(const ssvm::Case& /*task*/, ssvm::ConstOutput y, ssvm::Terms psi) {
    for (std::size_t t = 0; t < y.size(); ++t) psi.input(t, y[t]);
    for (std::size_t t = 1; t < y.size(); ++t) psi.constant(y[t - 1], y[t]);
  }

 private:
  ssvm::Labels labels_;
};

}  // namespace

SSVM_EXPORT(ssvm::features<Chain>())
