#pragma once

#include "learners/newton/constraints.hpp"
#include "support/parallel.hpp"

namespace ssvm {

/// Divides work on panels into fixed pieces. Their sums are added in order, so that the threads change no bit.
class Pieces {
 public:
  Pieces(const Constraints& constraints, const Normals& normals) : panels_(normals.panels()) {
    constexpr double least_work = 1e5;
    constexpr std::size_t most = 32;
    constexpr double work_of_weight = 10;
    const double work = std::max(least_work, work_of_weight * static_cast<double>(constraints.penalties.size()));
    const double wanted = static_cast<double>(panels_) * constraints.work_of_panel / work;
    count_ = std::clamp<std::size_t>(static_cast<std::size_t>(wanted), 1, most);
  }

  std::size_t count() const { return count_; }

  /// Calls visit(piece, first panel, last panel) on all cores, for runs of panels that stay in the cache.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    constexpr std::size_t run = 32;
    parallel_ranges(count_, 1, [&](std::size_t begin, std::size_t end) {
      for (std::size_t piece = begin; piece < end; ++piece) {
        const std::size_t last = (piece + 1) * panels_ / count_;
        for (std::size_t first = piece * panels_ / count_; first < last; first += run)
          visit(piece, first, std::min(first + run, last));
      }
    });
  }

  /// Likewise, where each call adds to its piece's part of a vector. Returns their sum.
  template <class Visit>
  Vector add_up(std::size_t size, const Visit& visit) const {
    std::vector<Vector> parts(count_, Vector(size));
    for_each_run(
        [&](std::size_t piece, std::size_t first, std::size_t last) { visit(piece, first, last, parts[piece]); });
    for (std::size_t piece = 1; piece < count_; ++piece) axpby(1, parts[piece], 1, parts.front());
    return std::move(parts.front());
  }

 private:
  std::size_t panels_, count_;
};

}  // namespace ssvm
