// A loss that charges for each wrong part, and more for the first.
#include <ssvm/plugin.hpp>

constexpr std::array options{ssvm::Option{"first", SSVM_NUMBER, "2", "the cost of a wrong first part"}};

struct Loss {
  static constexpr ssvm::About about{.name = "@NAME@", .help = "wrong parts, the first weighted", .options = options};

  explicit Loss(const ssvm::Setup& setup) : first(setup.options.number("first")) {}

  double cost(const ssvm::Case& task, std::size_t part, int state) const {
    return state == task.truth[part] ? 0 : part == 0 ? first : 1;
  }

  // It must be 0 for the truth, and never negative.
  double value(const ssvm::Case& task, ssvm::ConstOutput y) const {
    double sum = 0;
    for (std::size_t part = 0; part < task.parts; ++part) sum += cost(task, part, y[part]);
    return sum;
  }

  // Declares that the loss is a sum over parts, so that every oracle can search under it.
  void per_part(const ssvm::Case& task, std::size_t part, std::span<double> costs) const {
    for (std::size_t state = 0; state < costs.size(); ++state) costs[state] = cost(task, part, static_cast<int>(state));
  }

  double first;
};

SSVM_EXPORT(ssvm::loss<Loss>())
