#include "counted_loss.hpp"

namespace {

struct Hamming : CountedLoss<false> {
  static constexpr ssvm::About about{.name = "hamming", .help = "the number of wrong parts"};
};

}  // namespace

SSVM_EXPORT(ssvm::loss<Hamming>())
