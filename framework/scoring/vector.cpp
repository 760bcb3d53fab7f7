#include "scoring/vector.hpp"

#include "scoring/simd.hpp"
#include "support/parallel.hpp"

namespace ssvm {

constexpr std::size_t grain = 1 << 16;

void axpby(double a, const Vector& x, double b, Vector& y) {
  // Whole pieces, so that the same entries fall in the vector loop however the work is divided.
  parallel_ranges((y.size() + grain - 1) / grain, 1, [&](std::size_t first, std::size_t last) {
    const std::size_t begin = first * grain;
    simd::axpby(a, x.data() + begin, b, y.data() + begin, std::min(last * grain, y.size()) - begin);
  });
}

double dot(const double* x, const double* y, std::size_t size) {
  return parallel_sum(size, grain,
                      [&](std::size_t begin, std::size_t end) { return simd::dot(x + begin, y + begin, end - begin); });
}

}  // namespace ssvm
