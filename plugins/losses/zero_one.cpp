#include <ssvm/plugin.hpp>

namespace {

struct ZeroOne {
  static constexpr ssvm::About about{.name = "zero-one", .help = "1 unless the whole output is right"};

  static double by_mistakes(const ssvm::Case& /*task*/, std::size_t mistakes) { return mistakes > 0 ? 1 : 0; }
  static double by_counts(std::size_t /*true_items*/, std::size_t extra, std::size_t missed) {
    return extra + missed > 0 ? 1 : 0;
  }
  static double value(const ssvm::Case& task, ssvm::ConstOutput y) { return by_mistakes(task, task.mistakes(y)); }
};

}  // namespace

SSVM_EXPORT(ssvm::loss<ZeroOne>())
