// A joint feature map for sequences: each line's row under its label, and one weight for a change of label.
#include <ssvm/plugin.hpp>

struct Features {
  static constexpr ssvm::About about{.name = "@NAME@", .help = "labels that tend to persist", .usual_loss = "hamming"};

  explicit Features(const ssvm::Setup& setup) : labels(setup.labels.size()) {}

  // The weights: a column per label over the input rows, and one plain weight. Oracles go by the structure.
  ssvm::Layout layout() const { return {.structure = "chain", .input = {"unary", labels}, .constant = {"change", 1}}; }

  // An output takes one state for each part. Edges join neighbours unless they are listed.
  ssvm::Shape shape(const ssvm::Example& x) const {
    return {.parts = x.lines, .states = labels, .edge_count = x.lines - 1};
  }

  // Psi(x, y), as terms (row, column).
  static void terms(const ssvm::Case& task, ssvm::ConstOutput y, ssvm::Terms psi) {
    for (std::size_t t = 0; t < task.parts; ++t) {
      psi.input(t, y[t]);
      if (t > 0 && y[t] != y[t - 1]) psi.constant(0, 0);
    }
  }

  // The same sum as tables for the oracle, from the host's theta = rows x weights. They start at zero.
  void potentials(const ssvm::Scores& theta, const ssvm::Potentials& phi) const {
    for (std::size_t a = 0; a < labels; ++a) {
      for (std::size_t t = 0; t < phi.parts; ++t) phi.unary(t, a) = theta.input(t, a);
      for (std::size_t e = 0; e < phi.edge_count; ++e) {
        for (std::size_t b = 0; b < labels; ++b) phi.pair(e, a, b) = a != b ? theta.constant(0, 0) : 0;
      }
    }
  }

  std::size_t labels;
};

SSVM_EXPORT(ssvm::features<Features>())
