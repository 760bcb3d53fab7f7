#include "scoring/l1.hpp"

#include <cmath>

namespace ssvm {
namespace {

/// Unlike std::clamp, it compiles to vector code.
double clipped(double value, double limit) { return std::min(std::max(value, -limit), limit); }

}  // namespace

double l1_term(const Vector& thresholds, const Vector& w) {
  double sum = 0;
  for (std::size_t k = 0; k < thresholds.size(); ++k) sum += thresholds[k] * std::abs(w[k]);
  return sum;
}

void soft_threshold(const Vector& thresholds, Vector& v) {
  for (std::size_t k = 0; k < thresholds.size(); ++k) v[k] -= clipped(v[k], thresholds[k]);
}

void L1Duals::improve(double step, Vector& w) {
  const double per_step = 1 / step;
  for (std::size_t k = 0; k < u_.size(); ++k) {
    const double whole = per_step * w[k] + u_[k];
    u_[k] = clipped(whole, thresholds_[k]);
    w[k] = step * (whole - u_[k]);
  }
}

}  // namespace ssvm
