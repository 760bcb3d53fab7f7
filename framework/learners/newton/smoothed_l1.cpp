#include "learners/newton/smoothed_l1.hpp"

#include "support/random.hpp"

namespace ssvm {
namespace {

/// The root mean square of each weight's entries in the normals, from a few sums with random signs.
Vector sizes_of_entries(const Constraints& constraints) {
  constexpr std::size_t sums = 4;
  Random random(0);
  Vector signs(constraints.offsets.size());
  Vector sizes(constraints.penalties.size());
  for (std::size_t count = 0; count < sums; ++count) {
    for (double& sign : signs) sign = random.below(2) == 0 ? -1 : 1;
    Vector sum(sizes.size());
    constraints.normals->add(0, constraints.normals->panels(), signs.data(), sum);
    for (std::size_t k = 0; k < sum.size(); ++k) sizes[k] += sum[k] * sum[k];
  }
  for (double& size : sizes)
    size = std::sqrt(size / static_cast<double>(sums * std::max<std::size_t>(signs.size(), 1)));
  return sizes;
}

}  // namespace

// A slack is smoothed over a range of 1/σ. Many weights move a margin together, so each gets a share of that range.
void SmoothedL1::set_up(const Vector& w, const Vector& v, double sigma) {
  constexpr double stiffness = 20;
  const Vector& thresholds = constraints_.thresholds;
  if (thresholds.empty()) return;
  sigmas_ = sizes_of_entries(constraints_);
  multipliers_.resize(w.size());
  q_.resize(w.size());
  for (std::size_t k = 0; k < w.size(); ++k) {
    sigmas_[k] = stiffness * sigma * thresholds[k] * sigmas_[k] + constraints_.penalties[k];
    const double weight = w[k] - constraints_.zeros[k];
    const double pull = std::clamp(v[k] - constraints_.penalties[k] * w[k], -thresholds[k], thresholds[k]);
    multipliers_[k] = weight != 0 ? std::copysign(thresholds[k], weight) : pull;
  }
}

double SmoothedL1::q_at(std::size_t k, double variable) const {
  const double threshold = constraints_.thresholds[k];
  return std::clamp(multipliers_[k] + sigmas_[k] * (variable - constraints_.zeros[k]), -threshold, threshold);
}

void SmoothedL1::move(const Vector& w, Vector& v, GroupSums& sums) {
  for (std::size_t k = 0; k < q_.size(); ++k) {
    const double weight = w[k] - constraints_.zeros[k];
    q_[k] = q_at(k, w[k]);
    v[k] -= q_[k];
    sums.gain -= q_[k] * constraints_.zeros[k];
    sums.complementarity += constraints_.thresholds[k] * std::abs(weight) - q_[k] * weight;
    if (sigmas_[k] > 0) sums.movement += std::pow(q_[k] - multipliers_[k], 2) / sigmas_[k];
  }
}

double SmoothedL1::slope(const Vector& w, const Vector& direction, double length) const {
  double sum = 0;
  for (std::size_t k = 0; k < q_.size(); ++k) sum += direction[k] * q_at(k, w[k] + length * direction[k]);
  return sum;
}

Vector SmoothedL1::curvatures() const {
  Vector diagonal = constraints_.penalties;
  for (std::size_t k = 0; k < q_.size(); ++k) diagonal[k] += is_clipped(k) ? 0 : sigmas_[k];
  return diagonal;
}

Vector SmoothedL1::sparse(Vector w) const {
  for (std::size_t k = 0; k < q_.size(); ++k) w[k] = is_clipped(k) ? w[k] : constraints_.zeros[k];
  return w;
}

double SmoothedL1::value(const Vector& w) const {
  double sum = 0;
  for (std::size_t k = 0; k < q_.size(); ++k)
    sum += constraints_.thresholds[k] * std::abs(w[k] - constraints_.zeros[k]);
  return sum;
}

}  // namespace ssvm
