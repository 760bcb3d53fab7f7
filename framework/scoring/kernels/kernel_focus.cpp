#include "scoring/kernels/kernel_focus.hpp"

#include "support/parallel.hpp"

namespace ssvm {

KernelFocus::KernelFocus(const KernelBasis& whole, Places places) : places_(std::move(places)), bases_(places_.size()) {
  parallel_ranges(places_.size(), 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t c = begin; c < end; ++c) {
      if (!places_[c].empty()) bases_[c].emplace(whole, places_[c]);
    }
  });
}

void KernelFocus::accumulate(std::span<const RowView> sources, std::span<const Coefficient> coefficients,
                             const Table& scores, const Cancellation& cancellation) const {
  std::vector<std::vector<Coefficient>> by_column(places_.size());
  for (const Coefficient& term : coefficients) by_column[term.column].push_back({term.row, 0, term.value});
  const auto add_column = [&](std::size_t c) {
    const std::optional<KernelBasis>& basis = bases_[c];
    if (!basis || by_column[c].empty()) return;
    const std::vector<std::uint32_t>& rows = places_[c];
    Vector packed(basis->length());
    for (std::size_t i = 0; i < rows.size(); ++i) packed[i] = scores(c, rows[i]);
    basis->accumulate(sources, by_column[c], packed.data(), cancellation);
    basis->add_offset(by_column[c], packed.data());
    for (std::size_t i = 0; i < rows.size(); ++i) scores(c, rows[i]) = packed[i];
  };
  parallel_ranges(places_.size(), 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t c = begin; c < end; ++c) add_column(c);
  });
}

void KernelFocus::add(RowView source, const Coefficient& term, const Table& scores) {
  const std::optional<KernelBasis>& basis = bases_[term.column];
  if (!basis) return;
  basis->values(source, room_for(values_, basis->length()));
  const std::vector<std::uint32_t>& rows = places_[term.column];
  for (std::size_t i = 0; i < rows.size(); ++i) scores(term.column, rows[i]) += term.value * values_[i];
}

}  // namespace ssvm
