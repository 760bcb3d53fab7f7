// Ψ(x, y) puts x in the block of class y, or of one of its hidden states.
#include "hidden.hpp"

namespace {

constexpr std::array options{hidden_option};

struct Multiclass {
  static constexpr ssvm::About about{.name = "multiclass",
                                     .help = "one weight vector per class (Crammer and Singer)",
                                     .options = options,
                                     .usual_loss = "zero-one",
                                     .single_lines = true,
                                     .suits = SSVM_CLASSES};

  explicit Multiclass(const ssvm::Setup& setup)
      : hidden(hidden_states(setup.options)), states(setup.labels.size() * hidden) {}

  ssvm::Layout layout() const {
    return {.structure = "choice", .input = {"unary", states}, .flags = hidden_flag(hidden)};
  }
  ssvm::Shape shape(const ssvm::Example& /*x*/) const { return {.parts = 1, .states = states}; }
  static void terms(const ssvm::Case& /*task*/, ssvm::ConstOutput y, ssvm::Terms psi) { psi.input(0, y[0]); }

  std::size_t hidden, states;
};

}  // namespace

SSVM_EXPORT(ssvm::features<Multiclass>())
