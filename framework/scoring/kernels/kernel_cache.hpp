#pragma once

#include <cstdint>
#include <memory>
#include <shared_mutex>
#include <span>
#include <vector>

#include "data/rows.hpp"
#include "scoring/kernels/kernel.hpp"
#include "scoring/vector.hpp"

namespace ssvm {

/// Keeps whole rows of a kernel matrix, for any number of fits at once. All caches in the process share one limit, in
/// equal parts. Passes visit rows in cycles, where evicting the oldest would never hit; so a full cache gives up
/// only rows that have lain unused for a whole cycle.
class KernelCache {
 public:
  /// A row is kept only after `free_misses` misses, since fresh memory costs more than a cheap row.
  KernelCache(std::size_t rows, std::size_t row_length, std::size_t limit_bytes, std::uint8_t free_misses);
  ~KernelCache();
  KernelCache(const KernelCache&) = delete;
  KernelCache& operator=(const KernelCache&) = delete;

  struct Use {
    KernelCache* cache = nullptr;  // a null one has no room for any row
    bool keeps_new_rows = true;
  };

  struct Place {
    double* values = nullptr;  // null: there is no room, or another fit is filling it
    bool filled = false;       // if not, the borrower must fill it
  };

  /// The places of some distinct rows, which stay valid until it ends.
  class Loan {
   public:
    Loan(Use use, std::span<const std::uint32_t> rows);
    ~Loan();
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

    const Place& operator[](std::size_t i) const { return places_[i]; }
    /// Without this, the rows that had to be filled are forgotten.
    void mark_filled() { is_filled_ = true; }

   private:
    KernelCache* cache_;
    std::span<const std::uint32_t> rows_;
    std::vector<Place> places_;
    bool is_filled_ = false;
  };

  /// Copies some of a row's values, if it is here.
  bool read(std::size_t row, std::span<const std::uint32_t> columns, double* values) const;

 private:
  struct Slot {
    double* values;
    std::size_t row;
    std::uint64_t last_use = 0;
    std::size_t loans = 0;
    bool filled = false;
  };
  static constexpr std::size_t none = SIZE_MAX;

  Place lend(std::size_t row, bool keeps_new_rows);
  bool assign_slot(std::size_t row);
  void vacate(Slot& slot);
  bool grow();
  void shrink_to_share();
  std::size_t slab_bytes() const { return slab_rows_ * row_length_ * sizeof(double); }
  std::size_t share() const;

  mutable std::shared_mutex mutex_;
  std::size_t row_length_, limit_bytes_, slab_rows_;
  std::vector<double*> slabs_;
  std::vector<Slot> slots_;
  std::vector<std::size_t> slot_of_;
  std::vector<std::uint8_t> misses_left_;
  std::size_t hand_ = 0;  // the next slot to consider for reuse
  std::uint64_t clock_ = 0;
  bool has_share_ = false;  // of the limit, which it takes when it first needs room
};

/// Whether these rows' kernel values are so few, for what each costs, that they are best kept in a cache.
bool are_worth_keeping(const Rows& rows);
/// A cache for the kernel values among `count` of the rows.
std::shared_ptr<KernelCache> kernel_cache_for(const Kernel& kernel, const Rows& rows, std::size_t count,
                                              std::size_t limit_bytes);

}  // namespace ssvm
