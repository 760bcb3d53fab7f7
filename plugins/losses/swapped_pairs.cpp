#include "../features/graded.hpp"

namespace {

struct SwappedPairs {
  static constexpr ssvm::About about{.name = "swapped-pairs",
                                     .help = "the share of pairs in which the lower grade comes first",
                                     .structures = "graded-ranking",
                                     .implies = "pairs=grades"};

  static double value(const ssvm::Case& task, ssvm::ConstOutput y) { return graded::Swaps(task.example, y).share; }

  /// A tie counts as a swap.
  static double of_scores(const ssvm::Case& task, const ssvm::Scores& theta) {
    std::vector<std::int32_t> y(2 * task.example.lines);
    graded::swap_below(theta.input, 0, true, y);
    return value(task, y);
  }
};

}  // namespace

SSVM_EXPORT(ssvm::loss<SwappedPairs>())
