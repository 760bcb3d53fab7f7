// 1 − F1 = (fp + fn) / (|truth| + |prediction|), and 0 when both sets are empty.
#include <ssvm/plugin.hpp>

namespace {

struct F1 {
  static constexpr ssvm::About about{
      .name = "f1", .help = "1 - F1 of one example's labels or items", .structures = "label-set"};

  static void by_confusion(const ssvm::Case& task, const ssvm::Table& losses) {
    const std::size_t on = true_size(task);
    for (std::size_t extra = 0; extra <= task.parts - on; ++extra) {
      for (std::size_t missed = 0; missed <= on; ++missed) losses(extra, missed) = by_counts(on, extra, missed);
    }
  }

  static double value(const ssvm::Case& task, ssvm::ConstOutput y) {
    std::size_t extra = 0;
    for (std::size_t part = 0; part < task.parts; ++part) extra += task.truth[part] == 0 && y[part] == 1 ? 1 : 0;
    return by_counts(true_size(task), extra, task.mistakes(y) - extra);
  }

  static std::size_t true_size(const ssvm::Case& task) { return task.parts - std::ranges::count(task.truth, 0); }

  static double by_counts(std::size_t on, std::size_t extra, std::size_t missed) {
    return extra + missed == 0 ? 0 : static_cast<double>(extra + missed) / static_cast<double>(2 * on + extra - missed);
  }
};

}  // namespace

SSVM_EXPORT(ssvm::loss<F1>())
