#include "scoring/kernels/kernel_cache.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "scoring/kernels/kernel_basis.hpp"

namespace ssvm {
namespace {

std::atomic<std::size_t> cache_count = 0;
std::atomic<std::size_t> bytes_in_use = 0;
using Allocator = AlignedAllocator<double>;

/// In multiply-adds.
std::size_t cost_of_value(const Rows& rows) {
  constexpr std::size_t exponential = 8;
  return exponential + rows.values().size() / rows.count();
}

}  // namespace

bool are_worth_keeping(const Rows& rows) {
  constexpr std::size_t values_per_cost = 1 << 21;
  constexpr std::size_t most_values = 1 << 29;
  return rows.count() * rows.count() <= std::min(values_per_cost * cost_of_value(rows), most_values);
}

std::shared_ptr<KernelCache> kernel_cache_for(const Kernel& kernel, const Rows& rows, std::size_t count,
                                              std::size_t limit_bytes) {
  // A row is kept once computing it again and again has cost what fresh memory does.
  constexpr std::size_t cost_of_first_touch = 200;
  const auto free_misses =
      static_cast<std::uint8_t>(kernel.needs_products() ? cost_of_first_touch / cost_of_value(rows) : 0);
  return std::make_shared<KernelCache>(count, KernelBasis::length_for(count), limit_bytes, free_misses);
}

KernelCache::KernelCache(std::size_t rows, std::size_t row_length, std::size_t limit_bytes, std::uint8_t free_misses)
    : row_length_(row_length), limit_bytes_(limit_bytes), slot_of_(rows, none), misses_left_(rows, free_misses) {
  const std::size_t slab_bytes = std::min(8 * Allocator::huge_page, limit_bytes / 8);
  slab_rows_ = std::clamp<std::size_t>(slab_bytes / (row_length * sizeof(double)), 1, rows);
}

KernelCache::~KernelCache() {
  for (double* slab : slabs_) Allocator::deallocate(slab, slab_rows_ * row_length_);
  bytes_in_use -= slabs_.size() * slab_bytes();
  if (has_share_) --cache_count;
}

std::size_t KernelCache::share() const { return has_share_ ? limit_bytes_ / cache_count : 0; }

void KernelCache::vacate(Slot& slot) {
  if (slot.row != none) slot_of_[slot.row] = none;
  slot = {slot.values, none};
}

/// Another cache may have been made since this one grew.
void KernelCache::shrink_to_share() {
  while (slabs_.size() * slab_bytes() > share()) {
    const auto last_slab = std::span(slots_).last(slab_rows_);
    if (std::ranges::any_of(last_slab, [](const Slot& slot) { return slot.loans > 0; })) return;
    for (Slot& slot : last_slab) vacate(slot);
    slots_.resize(slots_.size() - slab_rows_);
    Allocator::deallocate(slabs_.back(), slab_rows_ * row_length_);
    slabs_.pop_back();
    bytes_in_use -= slab_bytes();
    hand_ = 0;
  }
}

bool KernelCache::grow() {
  if (!std::exchange(has_share_, true)) ++cache_count;
  if ((slabs_.size() + 1) * slab_bytes() > share()) return false;
  if (bytes_in_use.fetch_add(slab_bytes()) + slab_bytes() > limit_bytes_) {
    bytes_in_use -= slab_bytes();
    return false;
  }
  try {
    slabs_.push_back(Allocator::allocate(slab_rows_ * row_length_));
  } catch (const std::bad_alloc&) {
    // The machine has less than the limit. Half of what fitted leaves room for all else.
    bytes_in_use -= slab_bytes();
    limit_bytes_ = bytes_in_use / 2;
    return false;
  }
  hand_ = slots_.size();
  for (std::size_t r = 0; r < slab_rows_; ++r) slots_.push_back({slabs_.back() + r * row_length_, none});
  return true;
}

bool KernelCache::assign_slot(std::size_t row) {
  if (misses_left_[row] > 0) {
    --misses_left_[row];
    return false;
  }
  const bool has_free_slot = hand_ < slots_.size() && slots_[hand_].row == none;
  if (!has_free_slot && !grow() && slots_.empty()) return false;
  const std::size_t index = hand_ % slots_.size();
  hand_ = index + 1;
  Slot& slot = slots_[index];
  if (slot.row != none && (slot.loans > 0 || clock_ - slot.last_use < 2 * slot_of_.size())) return false;
  vacate(slot);
  slot.row = row;
  slot_of_[row] = index;
  return true;
}

KernelCache::Place KernelCache::lend(std::size_t row, bool keeps_new_rows) {
  ++clock_;
  const bool can_lend = slot_of_[row] != none ? slots_[slot_of_[row]].filled : keeps_new_rows && assign_slot(row);
  if (!can_lend) return {};
  Slot& slot = slots_[slot_of_[row]];
  slot.last_use = clock_;
  ++slot.loans;
  return {slot.values, slot.filled};
}

bool KernelCache::read(std::size_t row, std::span<const std::uint32_t> columns, double* values) const {
  const std::shared_lock lock(mutex_);
  if (slot_of_[row] == none || !slots_[slot_of_[row]].filled) return false;
  const double* const kept = slots_[slot_of_[row]].values;
  std::ranges::transform(columns, values, [&](std::uint32_t column) { return kept[column]; });
  return true;
}

KernelCache::Loan::Loan(Use use, std::span<const std::uint32_t> rows)
    : cache_(use.cache), rows_(rows), places_(rows.size()) {
  if (cache_ == nullptr) return;
  const std::scoped_lock lock(cache_->mutex_);
  cache_->shrink_to_share();
  for (std::size_t i = 0; i < rows.size(); ++i) places_[i] = cache_->lend(rows[i], use.keeps_new_rows);
}

KernelCache::Loan::~Loan() {
  if (cache_ == nullptr) return;
  const std::scoped_lock lock(cache_->mutex_);
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (places_[i].values == nullptr) continue;
    Slot& slot = cache_->slots_[cache_->slot_of_[rows_[i]]];
    --slot.loans;
    slot.filled = slot.filled || is_filled_;
    if (!slot.filled) cache_->vacate(slot);
  }
}

}  // namespace ssvm
