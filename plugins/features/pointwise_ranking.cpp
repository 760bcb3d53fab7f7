// The baseline for rankings: each document is classed as relevant or not, with Ψ = Σ xy/2 for y = ±1.
// Under the Hamming loss and margin rescaling, a query's slack is the sum of its documents' hinge losses,
// so this is the binary SVM, with its scores measured by MAP.
#include "relevance.hpp"

namespace {

constexpr std::array options{
    ssvm::Option{"relevant_weight", SSVM_INTEGER, "1", "how many irrelevant documents a relevant one weighs"}};

class PointwiseRanking : public relevance::Ranked {
 public:
  static constexpr ssvm::About about{
      .name = "pointwise-ranking", .help = "a binary SVM on a query's documents, measured by MAP", .options = options};

  explicit PointwiseRanking(const ssvm::Setup& setup) {
    const double weight = setup.options.number("relevant_weight");
    if (weight < 1 || weight > 1000) throw std::runtime_error("relevant_weight must be from 1 to 1000");
    copies_ = static_cast<std::size_t>(weight) - 1;
  }

  static ssvm::Layout layout() {
    return {.structure = "label-set",
            .input = {"unary", 1},
            .metric_count = relevance::metrics.size(),
            .metrics = relevance::metrics.data()};
  }

  ssvm::Shape shape(const ssvm::Example& x) const {
    std::size_t parts = 0;
    each_part(x, [&](std::size_t /*part*/, std::size_t /*document*/) { ++parts; });
    return {.parts = parts, .states = 2};
  }

  void truth(const ssvm::Case& task, ssvm::Output y) const {
    each_part(task.example, [&](std::size_t part, std::size_t document) {
      y[part] = relevance::is_relevant(task.example, document) ? 1 : 0;
    });
  }

  void terms(const ssvm::Case& task, ssvm::ConstOutput y, ssvm::Terms psi) const {
    each_part(task.example, [&](std::size_t part, std::size_t document) { psi.input(document, 0, y[part] - 0.5); });
  }

  void potentials(const ssvm::Scores& theta, const ssvm::Potentials& phi) const {
    each_part(phi.example, [&](std::size_t part, std::size_t document) {
      phi.unary(part, 1) = theta.input(document, 0) / 2;
      phi.unary(part, 0) = -phi.unary(part, 1);
    });
  }

  static void spell(const ssvm::Case& task, ssvm::ConstOutput y, const ssvm::Sink& sink) {
    for (const std::int32_t state : y.first(task.example.lines)) sink.text(std::to_string(state));
  }

 private:
  /// The documents, and then the relevant ones again until each has its weight.
  template <class Visit>
  void each_part(const ssvm::Example& x, const Visit& visit) const {
    std::size_t part = 0;
    for (; part < x.lines; ++part) visit(part, part);
    if (x.targets == nullptr) return;
    for (std::size_t document = 0; document < x.lines; ++document) {
      if (!relevance::is_relevant(x, document)) continue;
      for (std::size_t copy = 0; copy < copies_; ++copy) {
        visit(part, document);
        ++part;
      }
    }
  }

  std::size_t copies_ = 0;
};

}  // namespace

SSVM_EXPORT(ssvm::features<PointwiseRanking>())
