#include "counted_loss.hpp"

namespace {

struct MeanHamming : CountedLoss<true> {
  static constexpr ssvm::About about{.name = "mean-hamming", .help = "the share of wrong parts"};
};

}  // namespace

SSVM_EXPORT(ssvm::loss<MeanHamming>())
