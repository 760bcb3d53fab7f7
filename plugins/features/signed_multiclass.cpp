// Ψ(x, y) puts +x/2 in the block of class y and −x/2 in the others.
#include <numeric>
#include <ssvm/plugin.hpp>

namespace {

struct SignedMulticlass {
  static constexpr ssvm::About about{.name = "signed-multiclass",
                                     .help = "+x/2 in the class's block and -x/2 in the others",
                                     .usual_loss = "zero-one",
                                     .single_lines = true};

  explicit SignedMulticlass(const ssvm::Setup& setup) : classes(setup.labels.size()) {}

  ssvm::Layout layout() const { return {.structure = "choice", .input = {"unary", classes}}; }
  ssvm::Shape shape(const ssvm::Example& /*x*/) const { return {.parts = 1, .states = classes}; }

  void terms(const ssvm::Case& /*task*/, ssvm::ConstOutput y, ssvm::Terms psi) const {
    for (std::size_t k = 0; k < classes; ++k) psi.input(0, k, k == static_cast<std::size_t>(y[0]) ? 0.5 : -0.5);
  }

  void potentials(const ssvm::Scores& theta, const ssvm::Potentials& phi) const {
    const double sum = std::accumulate(theta.input.row(0), theta.input.row(0) + classes, 0.0);
    for (std::size_t k = 0; k < classes; ++k) phi.unary(0, k) = theta.input(0, k) - sum / 2;
  }

  std::size_t classes;
};

}  // namespace

SSVM_EXPORT(ssvm::features<SignedMulticlass>())
