#include <ssvm/plugin.hpp>

namespace {

struct Missed {
  static constexpr ssvm::About about{
      .name = "missed", .help = "the number of true items that are missed", .structures = "alignment"};

  static double by_counts(std::size_t /*true_items*/, std::size_t /*extra*/, std::size_t missed) {
    return static_cast<double>(missed);
  }

  static double value(const ssvm::Case& task, ssvm::ConstOutput y) {
    const auto is_missed = [&](std::int32_t item) { return !std::ranges::binary_search(y, item); };
    return static_cast<double>(std::ranges::count_if(task.truth, is_missed));
  }

  static void per_item(const ssvm::Case& task, std::span<double> costs) {
    std::ranges::fill(costs, 0);
    for (const std::int32_t item : task.truth) costs[item] = -1;
  }
};

}  // namespace

SSVM_EXPORT(ssvm::loss<Missed>())
