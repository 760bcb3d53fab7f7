#pragma once

#include <cstdint>
#include <vector>

#include "scoring/vector.hpp"

namespace ssvm {

/// Keeps whole rows of a kernel matrix. All caches in the process share one limit, in equal parts.
/// Passes visit rows in cycles, where evicting the oldest would never hit; so a full cache gives up
/// only rows that have lain unused for a whole cycle.
class KernelCache {
 public:
  /// A row is kept only after `free_misses` misses, since fresh memory costs more than a cheap row.
  KernelCache(std::size_t rows, std::size_t row_length, std::size_t limit_bytes, std::uint8_t free_misses);
  ~KernelCache();
  KernelCache(const KernelCache&) = delete;
  KernelCache& operator=(const KernelCache&) = delete;

  struct Place {
    double* values = nullptr;  // null: there is no room
    bool filled = false;       // if not, the caller must fill it
  };

  /// Starts a group of look-ups, whose places stay valid until the next group.
  void begin_group();
  Place find(std::size_t row);

 private:
  struct Slot {
    double* values;
    std::size_t row;
    std::uint64_t last_use;
  };
  static constexpr std::size_t none = SIZE_MAX;

  bool grow();
  std::size_t slab_bytes() const { return slab_rows_ * row_length_ * sizeof(double); }
  std::size_t share() const;

  std::size_t row_length_, limit_bytes_, slab_rows_;
  std::vector<double*> slabs_;
  std::vector<Slot> slots_;
  std::vector<std::size_t> slot_of_;
  std::vector<std::uint8_t> misses_left_;
  std::size_t hand_ = 0;  // the next slot to consider for reuse
  std::uint64_t clock_ = 0, group_start_ = 0;
};

}  // namespace ssvm
