#pragma once

#include <optional>

#include "scoring/kernels/kernel_focus.hpp"

namespace ssvm {

/// A copy of a few rows' scores, by column, which follows each move at once.
class KernelBatch {
 public:
  /// `members` are places in the whole basis, in the scores and in the cache's rows.
  KernelBatch(const KernelBasis& whole, std::vector<std::uint32_t> members, const Table& scores, std::size_t columns);

  Table scores_from(std::size_t member) const {
    return ssvm_table{const_cast<double*>(scores_.data()) + member, values_.size()};
  }
  /// From now on its scores move only at these places of the whole.
  void focus_on(const Places& places);
  /// As KernelBasis::accumulate. It takes what it can from the cache, and adds nothing to that.
  void accumulate(std::span<const RowView> sources, std::span<const Coefficient> moves, const KernelCache& cache);

 private:
  const KernelBasis& basis();

  const KernelBasis& whole_;
  std::vector<std::uint32_t> members_;
  Vector values_;  // of one source
  Vector scores_;
  std::optional<KernelBasis> basis_;  // made at the first miss
  std::optional<KernelFocus> focus_;
};

}  // namespace ssvm
