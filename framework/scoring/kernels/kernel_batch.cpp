#include "scoring/kernels/kernel_batch.hpp"

#include "scoring/kernels/kernel_simd.hpp"

namespace ssvm {

KernelBatch::KernelBatch(const KernelBasis& whole, std::vector<std::uint32_t> members, const Table& scores,
                         std::size_t columns)
    : whole_(whole),
      members_(std::move(members)),
      values_(KernelBasis::length_for(members_.size())),
      scores_(columns * values_.size()) {
  for (std::size_t c = 0; c < columns; ++c) {
    for (std::size_t i = 0; i < members_.size(); ++i) scores_[c * values_.size() + i] = scores(c, members_[i]);
  }
}

const KernelBasis& KernelBatch::basis() {
  if (!basis_) basis_.emplace(whole_, members_);
  return *basis_;
}

void KernelBatch::focus_on(const Places& places) {
  constexpr std::uint32_t outside = UINT32_MAX;
  std::vector<std::uint32_t> member_at(whole_.length(), outside);
  for (std::uint32_t i = 0; i < members_.size(); ++i) member_at[members_[i]] = i;
  Places own(places.size());
  for (std::size_t c = 0; c < places.size(); ++c) {
    for (const std::uint32_t row : places[c]) {
      if (member_at[row] != outside) own[c].push_back(member_at[row]);
    }
  }
  focus_.emplace(basis(), std::move(own));
}

void KernelBatch::accumulate(std::span<const RowView> sources, std::span<const Coefficient> moves,
                             const KernelCache& cache) {
  if (focus_) {
    for (const Coefficient& move : moves) focus_->add(sources[move.row], move, scores_from(0));
    return;
  }
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const std::uint32_t row = moves[i].row;
    const bool is_next_row = i == 0 || row != moves[i - 1].row;
    if (is_next_row && !whole_.read(cache, row, members_, values_.data())) basis().values(sources[row], values_.data());
    simd::add_to_columns(moves.subspan(i, 1), values_, scores_from(0), values_.data());
  }
}

}  // namespace ssvm
