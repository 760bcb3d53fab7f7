#include "learners/qp/proximal.hpp"

#include <array>
#include <cmath>

#include "scoring/kernels/kernel_block.hpp"
#include "scoring/simd.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

constexpr std::size_t fewest_passes_per_round = 2;
constexpr std::size_t most_passes_per_round = 30;
/// In units of a row's entry, a pass costs so much a weight, and a visit so much beside its rows.
constexpr double cost_of_weight = 0.1;
constexpr double overhead_of_visit = 50;
/// κ is this times √(Σᵢ ‖vᵢ‖²) / ‖w‖, where vᵢ is one example's part of v.
constexpr double proximal_strength = 1.5;
/// Where the common direction is damped, less is needed for the others.
constexpr double preconditioned_strength = 0.75;
constexpr double holding_kappa = 10;

}  // namespace

void Moments::operator+=(const Moments& other) {
  gain += other.gain;
  block_norms += other.block_norms;
  squared_offsets += other.squared_offsets;
  squared_normals += other.squared_normals;
  norm_bound += other.norm_bound;
}

double cost_of_visit(const Rows& rows, std::size_t examples) {
  return static_cast<double>(rows.values().size()) / static_cast<double>(examples) + overhead_of_visit;
}

ProximalPoint::ProximalPoint(std::size_t size, std::size_t own_size, const ScaledWeights& scaled,
                             const Vector& thresholds, const Rows& rows, std::size_t examples)
    : w(size),
      scaled_(scaled),
      l1_(thresholds),
      centre_(size),
      visits_per_stream_(cost_of_weight * static_cast<double>(own_size) / cost_of_visit(rows, examples)) {}

void ProximalPoint::precondition(KernelBlock& block) {
  damping_ = block.damp_common_direction();
  if (damping_ > 0) block_ = &block;
}

std::vector<double> ProximalPoint::along_u(double factor, const Vector& x, const Vector* y) const {
  if (block_ == nullptr) return {};
  std::vector<double> amounts = block_->along_pivot(x.data());
  if (y != nullptr) std::ranges::transform(amounts, block_->along_pivot(y->data()), amounts.begin(), std::minus());
  for (double& amount : amounts) amount *= factor;
  return amounts;
}

void ProximalPoint::add_along_u(std::span<const double> amounts, Vector& x) const {
  if (block_ != nullptr) block_->add_along_pivot(amounts, x.data());
}

void ProximalPoint::add_on_scaled(double factor, const Vector& y, Vector& x) const {
  for (const auto& [place, penalty] : scaled_) x[place] += factor * (1 - penalty) * y[place];
}

void ProximalPoint::hold_at(const Vector& centre) {
  kappa_ = holding_kappa;
  centre_ = centre;
  l1_.clear();
  w = centre;
  scale(kappa_ * step(), w);
  add_on_scaled(step(), centre, w);
  add_along_u(along_u(step() * damping_, centre, nullptr), w);
}

void ProximalPoint::ascend(Subset unsettled, double visits, const Sweep& sweep, Vector& average) {
  for (std::size_t pass = 0; pass < most_passes_per_round; ++pass) {
    if (pass > 0 && recentres_every_pass_) recentre(kappa_);
    visits -= static_cast<double>(unsettled.size()) + visits_per_stream_;
    unsettled = sweep(std::move(unsettled), pass);
    l1_.improve(step(), w);
    const double share = 1 / static_cast<double>(pass + 1);
    axpby(share, w, 1 - share, average);
    if (unsettled.empty() || (visits <= 0 && pass + 1 >= fewest_passes_per_round)) return;
  }
}

Vector ProximalPoint::v() const {
  Vector sum = w;
  axpby(-kappa_, centre_, 1 + kappa_, sum);
  add_on_scaled(-1, centre_, sum);
  add_along_u(along_u((1 + kappa_) * damping_ / (1 - damping_), w, &centre_), sum);
  return sum;
}

double ProximalPoint::squared_norm_of_v() const {
  constexpr std::size_t grain = 1 << 16;
  constexpr std::size_t piece = 512;
  return parallel_sum(w.size(), grain, [&](std::size_t begin, std::size_t end) {
    alignas(64) std::array<double, piece> part;
    double sum = 0;
    for (std::size_t first = begin; first < end; first += piece) {
      const std::size_t count = std::min(piece, end - first);
      std::copy_n(&w[first], count, part.data());
      simd::axpby(-kappa_, &centre_[first], 1 + kappa_, part.data(), count);
      sum += simd::dot(part.data(), part.data(), count);
    }
    return sum;
  });
}

void ProximalPoint::correct_for_scaled(LaggingDual& dual) const {
  for (const auto& [place, penalty] : scaled_) {
    const double counted = (1 + kappa_) * w[place] - kappa_ * centre_[place];
    dual.correct(counted, counted - (1 - penalty) * centre_[place], w[place], penalty);
  }
}

void ProximalPoint::end_round(const Moments& sums, double squared_norm, bool has_gained) {
  // Moving the centre so often can diverge.
  if (!has_gained) recentres_every_pass_ = false;
  // κ grows as the examples' terms cancel. The second term keeps it finite when the optimum is w = 0.
  const double remainder = squared_norm + sums.squared_offsets / sums.squared_normals;
  const double strength = block_ != nullptr ? preconditioned_strength : proximal_strength;
  recentre(remainder > 0 && sums.block_norms > 0 ? strength * std::sqrt(sums.block_norms / remainder) : 0);
}

void ProximalPoint::clear_centre() {
  axpby(-kappa_ * step(), centre_, 1, w);
  add_on_scaled(-step(), centre_, w);
  add_along_u(along_u(-step() * damping_, centre_, nullptr), w);
  std::ranges::fill(centre_, 0);
}

void ProximalPoint::clear_centre_at(std::size_t place) {
  w[place] -= kappa_ * step() * centre_[place];
  centre_[place] = 0;
}

/// Moves the centre to w and sets κ, which moves w since v stays.
void ProximalPoint::recentre(double new_kappa) {
  const std::vector<double> further = along_u(damping_ / (1 + new_kappa), w, &centre_);
  std::vector<double> pulls;
  for (const auto& [place, penalty] : scaled_) pulls.push_back((1 - penalty) * (w[place] - centre_[place]));
  axpby((1 + kappa_ + new_kappa) / (1 + new_kappa), w, -kappa_ / (1 + new_kappa), centre_);
  std::swap(w, centre_);
  for (std::size_t k = 0; k < pulls.size(); ++k) w[scaled_[k].place] += pulls[k] / (1 + new_kappa);
  add_along_u(further, w);
  kappa_ = new_kappa;
}

}  // namespace ssvm
