#pragma once

#include <optional>

#include "scoring/kernels/kernel_basis.hpp"

namespace ssvm {

/// Some of a kernel block's scores: for each column, sorted rows.
using Places = std::vector<std::vector<std::uint32_t>>;

/// Moves only the scores at some places. A coefficient then needs its kernel values against the rows of its own
/// column alone, which with many classes are a small share even of the support vectors.
class KernelFocus {
 public:
  KernelFocus(const KernelBasis& whole, Places places);

  const Places& places() const { return places_; }
  /// As KernelBasis::accumulate, and with the same bits at these places. Only each column's coefficients need be
  /// sorted.
  void accumulate(std::span<const RowView> sources, std::span<const Coefficient> coefficients, const Table& scores,
                  const Cancellation& cancellation) const;
  /// One coefficient, on this thread.
  void add(RowView source, const Coefficient& term, const Table& scores);

 private:
  Places places_;
  std::vector<std::optional<KernelBasis>> bases_;  // of each column that has places
  Vector values_;                                  // of one source
};

}  // namespace ssvm
