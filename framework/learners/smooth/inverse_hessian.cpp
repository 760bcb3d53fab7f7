#include "learners/smooth/inverse_hessian.hpp"

#include <cmath>

#include "support/parallel.hpp"

namespace ssvm {
namespace {

constexpr std::size_t weights_per_task = 1 << 16;

double dot_of(const Vector& x, const Vector& y) { return dot(x.data(), y.data(), x.size()); }

}  // namespace

double InverseHessian::squared_length(const Vector& x) const {
  return parallel_sum(x.size(), weights_per_task, [&](std::size_t begin, std::size_t end) {
    double sum = 0;
    for (std::size_t i = begin; i < end; ++i) sum += diagonal[i] * x[i] * x[i];
    return sum;
  });
}

void InverseHessian::update(Vector& step, Vector& change) {
  const double curvature = dot_of(step, change);
  const double scale = curvature / squared_length(change);
  // Rounding, or an objective that is not convex, may show none.
  if (!(scale > 0) || std::isinf(scale)) return;
  scale_ = scale;
  if (pairs_.size() < memory_) {
    pairs_.push_back({Vector(step.size()), Vector(step.size())});
  } else {
    std::ranges::rotate(pairs_, pairs_.begin() + 1);
  }
  std::swap(pairs_.back().step, step);
  std::swap(pairs_.back().change, change);
  pairs_.back().curvature = curvature;
}

// Nocedal's two loops.
void InverseHessian::descend(const Vector& gradient, Vector& direction) const {
  direction = gradient;
  std::vector<double> multiples(pairs_.size());
  for (std::size_t k = pairs_.size(); k-- > 0;) {
    multiples[k] = dot_of(pairs_[k].step, direction) / pairs_[k].curvature;
    axpby(-multiples[k], pairs_[k].change, 1, direction);
  }
  const double factor = pairs_.empty() ? 1 / std::max(std::sqrt(squared_length(gradient)), 1e-100) : scale_;
  parallel_ranges(direction.size(), weights_per_task, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) direction[i] *= -factor * diagonal[i];
  });
  for (std::size_t k = 0; k < pairs_.size(); ++k) {
    const double correction = multiples[k] + dot_of(pairs_[k].change, direction) / pairs_[k].curvature;
    axpby(-correction, pairs_[k].step, 1, direction);
  }
}

}  // namespace ssvm
