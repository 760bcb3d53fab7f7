// max(0, |score − target| − ε), as the offsets of the `interval` structure's two constraints.
#include <cmath>
#include <ssvm/plugin.hpp>

namespace {

constexpr std::array options{ssvm::Option{"epsilon", SSVM_NUMBER, "0.1", "errors up to this size cost nothing"}};

struct EpsilonInsensitive {
  static constexpr ssvm::About about{.name = "epsilon-insensitive",
                                     .help = "the distance from the target, less epsilon",
                                     .options = options,
                                     .structures = "interval",
                                     .is_signed = true};

  explicit EpsilonInsensitive(const ssvm::Setup& setup) : epsilon(setup.options.number("epsilon")) {
    if (epsilon < 0) throw std::runtime_error("loss.epsilon must be at least 0");
  }

  double value(const ssvm::Case& task, ssvm::ConstOutput y) const {
    const double target = task.example.targets[0];
    return std::array{0.0, target - epsilon, -target - epsilon}[y[0]];
  }

  double of_scores(const ssvm::Case& task, const ssvm::Scores& theta) const {
    return std::max(std::abs(theta.input(0, 0) - task.example.targets[0]) - epsilon, 0.0);
  }

  double epsilon;
};

}  // namespace

SSVM_EXPORT(ssvm::loss<EpsilonInsensitive>())
