#include "learners/n_slack/pruning.hpp"

#include <algorithm>

namespace ssvm {
namespace {

/// Only a model of fewer support vectors can afford the further rounds.
constexpr std::size_t small_model = 1000;
/// In passes. It is under the referee's, who would call the failed tries a stall.
constexpr double passes_to_prune_all = 300;
constexpr double decay = 30;

}  // namespace

void Pruning::trim(KernelBlock& block, Vector& w, const Vector& v, double tolerance) const {
  const auto [rows, total_size] = block.support_of(v.data());
  const double mean_size = total_size / static_cast<double>(std::max<std::size_t>(rows, 1));
  block.prune(w.data(), v.data(), negligible_ * tolerance * mean_size);
}

void Pruning::finish(KernelBlock& block, Vector& w, const Vector& v, double tolerance, double passes) {
  first_try_ = std::min(first_try_, passes);
  if (passes < first_try_ + passes_to_prune_all && block.support_of(v.data()).rows < small_model)
    return block.prune(w.data(), v.data(), HUGE_VAL);
  trim(block, w, v, tolerance);
  negligible_ /= decay;
}

}  // namespace ssvm
