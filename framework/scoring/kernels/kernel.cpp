#include "scoring/kernels/kernel.hpp"

#include <ssvm/abi.h>

#include <array>
#include <functional>

#include "scoring/kernels/kernel_simd.hpp"

namespace ssvm {
namespace {

/// Σ term(aₖ, bₖ) over the columns that either row has.
template <class Term>
double sum_over_columns(RowView a, RowView b, const Term& term) {
  double sum = 0;
  std::size_t i = 0;
  std::size_t j = 0;
  while (i < a.size && j < b.size) {
    if (a.column[i] == b.column[j]) {
      sum += term(a.value[i++], b.value[j++]);
    } else if (a.column[i] < b.column[j]) {
      sum += term(a.value[i++], 0);
    } else {
      sum += term(0, b.value[j++]);
    }
  }
  for (; i < a.size; ++i) sum += term(a.value[i], 0);
  for (; j < b.size; ++j) sum += term(0, b.value[j]);
  return sum;
}

double squared_distance(RowView a, RowView b) {
  return sum_over_columns(a, b, [](double x, double z) { return (x - z) * (x - z); });
}

}  // namespace

// ‖x‖² + ‖z‖² − 2x·z lets a matrix product do the work, but cancels where the points lie close together and
// far from the origin. Centring would not help two such clusters, so those pairs are summed again by differences.
void Kernel::apply(RowView row, double norm, std::span<const RowView> others, const double* other_norms,
                   std::span<double> dots) const {
  if (is_radial()) {
    // A Gaussian needs a short distance only to within rounding of its own width.
    const double resolution = kind == Kind::rbf ? 1 / gamma : 0;
    if (!simd::to_squared_distances(norm, other_norms, resolution, dots)) {
      for (std::size_t j = 0; j < others.size(); ++j) {
        if (!simd::is_accurate(dots[j], norm + other_norms[j], resolution)) dots[j] = squared_distance(row, others[j]);
      }
    }
  }
  simd::to_kernel_values(*this, dots);
}

double Kernel::operator()(RowView a, RowView b) const {
  std::array<double, SSVM_LANES> values{};
  values[0] = is_radial() ? squared_distance(a, b) : sum_over_columns(a, b, std::multiplies<double>());
  simd::to_kernel_values(*this, values);
  return values[0];
}

}  // namespace ssvm
