// The baseline for rankings: each document is classed as relevant or not, with Ψ = Σ xy/2 for y = ±1.
// Under the Hamming loss and margin rescaling, a query's slack is the sum of its documents' hinge losses,
// so this is the binary SVM, with its scores measured by MAP.
#include "relevance.hpp"

namespace {

struct PointwiseRanking : relevance::Ranked {
  static constexpr ssvm::About about{.name = "pointwise-ranking",
                                     .help = "a binary SVM on a query's documents, measured by MAP"};

  static ssvm::Layout layout() {
    return {.structure = "label-set",
            .input = {"unary", 1},
            .metric_count = relevance::metrics.size(),
            .metrics = relevance::metrics.data()};
  }

  static ssvm::Shape shape(const ssvm::Example& x) { return {.parts = x.lines, .states = 2}; }

  static void truth(const ssvm::Case& task, ssvm::Output y) {
    for (std::size_t document = 0; document < y.size(); ++document)
      y[document] = relevance::is_relevant(task.example, document) ? 1 : 0;
  }

  static void terms(const ssvm::Case& /*task*/, ssvm::ConstOutput y, ssvm::Terms psi) {
    for (std::size_t document = 0; document < y.size(); ++document) psi.input(document, 0, y[document] - 0.5);
  }

  static void potentials(const ssvm::Scores& theta, const ssvm::Potentials& phi) {
    for (std::size_t document = 0; document < phi.parts; ++document) {
      phi.unary(document, 1) = theta.input(document, 0) / 2;
      phi.unary(document, 0) = -phi.unary(document, 1);
    }
  }

  static void spell(const ssvm::Case& /*task*/, ssvm::ConstOutput y, const ssvm::Sink& sink) {
    for (const std::int32_t state : y) sink.text(std::to_string(state));
  }
};

}  // namespace

SSVM_EXPORT(ssvm::features<PointwiseRanking>())
