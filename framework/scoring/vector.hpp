#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <new>
#include <ssvm/views.hpp>
#include <vector>

namespace ssvm {

/// Aligns to cache lines for vector loads, and large arrays to huge pages, since weights are read at random.
template <class T>
struct AlignedAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming): the standard's name
  static constexpr std::size_t huge_page = std::size_t{1} << 21U;

  static std::align_val_t alignment(std::size_t count) {
    return std::align_val_t{count * sizeof(T) >= huge_page ? huge_page : 64};
  }
  static T* allocate(std::size_t count) {
    void* const memory = ::operator new(count * sizeof(T), alignment(count));
    if (count * sizeof(T) >= huge_page) madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }
  static void deallocate(T* memory, std::size_t count) { ::operator delete(memory, alignment(count)); }
  bool operator==(const AlignedAllocator&) const = default;
};

using Vector = std::vector<double, AlignedAllocator<double>>;

/// Room for `count` numbers in a buffer that is reused, and so never shrinks.
inline double* room_for(Vector& buffer, std::size_t count) {
  if (buffer.size() < count) buffer.resize(count);
  return buffer.data();
}

inline double* zeros_in(Vector& buffer, std::size_t count) {
  std::fill_n(room_for(buffer, count), count, 0);
  return buffer.data();
}

/// Asks for an array to be brought into the cache, or for its start, from where the hardware follows on.
template <class T>
void prefetch(const T* items, std::size_t count) {
  constexpr std::size_t most_bytes = 1024;
  const std::size_t bytes = std::min(count * sizeof(T), most_bytes);
  for (std::size_t at = 0; at < bytes + 56; at += 64) __builtin_prefetch(reinterpret_cast<const char*>(items) + at);
  // Without this, GCC finds that a function of prefetches has no effect, and drops the calls to it.
  asm volatile("");
}

/// y ← a·x + b·y, on all cores.
void axpby(double a, const Vector& x, double b, Vector& y);
inline void scale(double factor, Vector& y) { axpby(0, y, factor, y); }
double dot(const double* x, const double* y, std::size_t size);

/// Row-major, with padded rows.
struct Matrix {
  Matrix() = default;
  Matrix(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), values(rows * padded(columns)) {}

  template <class Archive>
  void serialize(Archive& archive) {
    archive(rows, columns, values);
  }
  std::size_t stride() const { return padded(columns); }
  double& operator()(std::size_t r, std::size_t c) { return values[r * stride() + c]; }
  const double& operator()(std::size_t r, std::size_t c) const { return values[r * stride() + c]; }

  std::size_t rows = 0, columns = 0;
  Vector values;
};

/// A block beside the three of a layout: w itself, as one column.
inline constexpr auto flat_block = static_cast<ssvm_block>(3);

/// A place in one example's score tables. Entries order by block, row and column.
class Entry {
 public:
  constexpr Entry() = default;
  Entry(ssvm_block block, std::uint64_t row, std::uint64_t column)
      : key_(std::uint64_t{block} << 62U | row << 32U | column) {}

  ssvm_block block() const { return static_cast<ssvm_block>(key_ >> 62U); }
  std::uint32_t row() const { return key_ >> 32U & 0x3FFFFFFFU; }
  std::uint32_t column() const { return static_cast<std::uint32_t>(key_); }
  double in(const ssvm_scores& scores) const { return Table(scores.block[block()])(row(), column()); }
  auto operator<=>(const Entry&) const = default;

 private:
  std::uint64_t key_ = 0;
};

}  // namespace ssvm
