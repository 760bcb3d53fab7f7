#include "counted_loss.hpp"

namespace {

struct Hamming : CountedLoss<false> {
  static constexpr ssvm::About about{.name = "hamming",
                                     .help = "the number of wrong parts, or of extra and missed items"};

  static double by_counts(std::size_t /*true_items*/, std::size_t extra, std::size_t missed) {
    return static_cast<double>(extra + missed);
  }

  static void per_item(const ssvm::Case& task, std::span<double> costs) {
    std::ranges::fill(costs, 1);
    for (const std::int32_t item : task.truth) costs[item] = -1;
  }
};

}  // namespace

SSVM_EXPORT(ssvm::loss<Hamming>())
