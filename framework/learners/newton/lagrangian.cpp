#include "learners/newton/lagrangian.hpp"

#include <numeric>

#include "learners/newton/pieces.hpp"

namespace ssvm {
namespace {

/// σ starts at this share of one over the usual violation.
constexpr double share_of_sigma = 0.3;
constexpr double growth_of_sigma = 3;
/// The weights have kinks of their own then, which a σ that runs ahead of the multipliers would leave to short steps.
constexpr double growth_under_l1 = 2;
/// The multipliers are due once a step gains less than this share of Σ C ‖p − α‖² / σ.
constexpr double little_gain = 0.1;
/// A line search ends once the slope has shrunk to this share.
constexpr double flat_slope = 0.1;
constexpr std::size_t most_slopes = 40;
/// After new multipliers or a short step, the constraints that have just become inactive are likely to return. They
/// keep this share of their curvature.
constexpr double memory_of_inactive = 0.5;
constexpr double short_step = 0.5;

double weighted_inner(const Vector& weights, const Vector& x, const Vector& y) {
  double sum = 0;
  for (std::size_t k = 0; k < x.size(); ++k) sum += weights[k] * x[k] * y[k];
  return sum;
}

/// The violations of an outlier change far faster than the others', so its σ is smaller.
Vector sigmas_of_groups(const Vector& lengths, double sigma) {
  constexpr double far = 2;
  Vector sorted = lengths;
  std::erase(sorted, 0);
  if (sorted.empty()) sorted.push_back(1);
  const auto median = sorted.begin() + std::ssize(sorted) / 2;
  std::ranges::nth_element(sorted, median);
  const double usual = far * *median;
  Vector sigmas(lengths.size());
  std::ranges::transform(lengths, sigmas.begin(),
                         [&](double length) { return length > usual ? sigma * std::pow(usual / length, 2) : sigma; });
  return sigmas;
}

/// Σ C α a.
Vector sum_of_normals(const Constraints& constraints, Vector alpha) {
  const Normals& normals = *constraints.normals;
  for (std::size_t g = 0; g < constraints.costs.size(); ++g) {
    for (std::size_t k = 0; k < normals.size_of(g / panel_width); ++k)
      alpha[normals.place(g, k)] *= constraints.costs[g];
  }
  Vector v(constraints.penalties.size());
  normals.add(0, normals.panels(), alpha.data(), v);
  return v;
}

double mean_of_positive(const Vector& violations) {
  double sum = 0;
  double count = 0;
  for (const double violation : violations) {
    sum += std::max(violation, 0.0);
    count += violation > 0 ? 1 : 0;
  }
  return count > 0 ? sum / count : 1;
}

}  // namespace

double first_sigma(const Vector& violations) { return share_of_sigma / mean_of_positive(violations); }

double AugmentedLagrangian::squared_norm() const { return weighted_inner(constraints_.penalties, w_, w_); }

Vector AugmentedLagrangian::gradient() const {
  Vector result(w_.size());
  for (std::size_t k = 0; k < w_.size(); ++k) result[k] = constraints_.penalties[k] * w_[k] - v_[k];
  return result;
}

void AugmentedLagrangian::start(Vector w) {
  w_ = std::move(w);
  constraints_.multiply(w_, margins_);
  Vector violations = constraints_.offsets;
  axpby(-1, margins_, 1, violations);
  first_violation_ = mean_of_positive(violations);
  set_up(Vector(margins_.size()), share_of_sigma / first_violation_);
}

void AugmentedLagrangian::resume(Vector w, Vector multipliers, double sigma) {
  w_ = std::move(w);
  constraints_.multiply(w_, margins_);
  first_violation_ = 0;
  set_up(std::move(multipliers), sigma);
}

/// Given the margins of w.
void AugmentedLagrangian::set_up(Vector multipliers, double sigma) {
  sigma_ = sigma;
  are_multipliers_due_ = false;
  projection_.sigmas = sigmas_of_groups(constraints_.lengths, sigma);
  projection_.alpha = std::move(multipliers);
  projection_.u = constraints_.offsets;
  if (!constraints_.thresholds.empty()) l1_.set_up(w_, sum_of_normals(constraints_, projection_.alpha), sigma);
  for (Vector* by_constraint : {&projection_.p, &projection_.jacobians.d}) by_constraint->assign(margins_.size(), 0);
  for (Vector* by_group : {&projection_.room, &projection_.jacobians.centring, &projection_.jacobians.stiffness})
    by_group->assign(constraints_.costs.size(), 0);
  move(1, 0);
}

void AugmentedLagrangian::scale_sigma(double factor, double memory) {
  sigma_ *= factor;
  scale(factor, projection_.sigmas);
  l1_.scale_sigma(std::max(factor, 1.0));  // a cut is for the slacks alone
  margins_.resize(constraints_.offsets.size());
  move(0, memory);
}

/// On nearly separable data the first steps leave only tiny violations, which few constraints share. Steps would then
/// be short, so σ is cut to where the regulariser can widen that band again.
bool AugmentedLagrangian::soften_if_separable() {
  constexpr double narrow = 0.3;
  constexpr double worthwhile_cut = 0.3;
  if (first_violation_ == 0) return false;
  const double band = sums_.squares / sums_.mass / first_violation_;
  if (!(band < narrow)) return false;
  const double factor = std::min(1.0, squared_norm() / sums_.gain) * band / narrow;
  if (!(factor > 0) || factor >= worthwhile_cut) return false;
  scale_sigma(factor, 0);
  return true;
}

/// Takes a multiple of margins_ off the violations, and computes all that follows from them.
void AugmentedLagrangian::move(double length, double memory) {
  const Normals& normals = *constraints_.normals;
  const Pieces pieces(constraints_, normals);
  std::vector<GroupSums> sums(pieces.count());
  v_ = pieces.add_up(w_.size(), [&](std::size_t piece, std::size_t first, std::size_t last, Vector& part) {
    sums[piece] += projection_.move(first, last, length, memory, margins_.data());
    normals.add(first, last, &margins_[normals.starts[first]], part);
  });
  take_out_shifts(constraints_.tables, v_);  // which only rounding has put there
  sums_ = {};
  for (const GroupSums& part : sums) sums_ += part;
  l1_.move(w_, v_, sums_);
  measure_model();
}

/// What its zeros cost counts as complementarity, since only new multipliers lessen it.
void AugmentedLagrangian::measure_model() {
  risk_ = sums_.risk;
  primal_ = squared_norm() / 2 + risk_ + l1_.value(w_);
  if (constraints_.thresholds.empty()) return;
  const Vector sparse = model();
  risk_ = constraints_.risk_at(sparse, projection_.is_squared);
  const double of_sparse = weighted_inner(constraints_.penalties, sparse, sparse) / 2 + risk_ + l1_.value(sparse);
  sums_.complementarity += std::max(of_sparse - primal_, 0.0);
  primal_ = of_sparse;
}

void AugmentedLagrangian::step(double wanted_gap) {
  constexpr double most_fall_of_residual = 1e-4;
  const auto is_closing = [&] { return sums_.complementarity <= wanted_gap / 2; };
  if (are_multipliers_due_ && !is_closing()) {
    projection_.alpha = projection_.p;
    l1_.renew_multipliers();
    first_violation_ = 0;
    scale_sigma(constraints_.thresholds.empty() ? growth_of_sigma : growth_under_l1, memory_of_inactive);
  }
  const Vector gradient = this->gradient();
  const double most_residual = std::max(wanted_gap / 10, most_fall_of_residual * conjugate_of(constraints_, gradient));
  const Vector direction =
      directions_.find(projection_, l1_.curvatures(), gradient, is_closing() ? most_residual : HUGE_VAL);
  const double decrement = -dot(gradient.data(), direction.data(), w_.size());
  are_multipliers_due_ = !(decrement > little_gain * sums_.movement);
  if (!(decrement > 0)) return;
  const double length = search_line(direction, decrement);
  axpby(length, direction, 1, w_);
  move(length, length < short_step ? memory_of_inactive : 0);
  if (soften_if_separable()) are_multipliers_due_ = false;
}

/// Finds where the slope along the direction is about 0, by false position. At the start it is −decrement.
double AugmentedLagrangian::search_line(const Vector& direction, double decrement) {
  constraints_.multiply(direction, margins_);
  const double at_w = weighted_inner(constraints_.penalties, w_, direction);
  const double curvature = weighted_inner(constraints_.penalties, direction, direction);
  const Pieces pieces(constraints_, *constraints_.normals);
  const auto slope_at = [&](double length) {
    std::vector<double> slopes(pieces.count());
    pieces.for_each_run([&](std::size_t piece, std::size_t first, std::size_t last) {
      slopes[piece] += projection_.slope(first, last, length, margins_.data());
    });
    return std::accumulate(slopes.begin(), slopes.end(), at_w + length * curvature + l1_.slope(w_, direction, length));
  };
  struct End {
    double length, slope;
  };
  End low{0, -decrement};
  End high{1, slope_at(1)};
  if (high.slope <= flat_slope * decrement) return 1;
  const End* moved = nullptr;
  for (std::size_t count = 0; count < most_slopes; ++count) {
    const double share = std::clamp(low.slope / (low.slope - high.slope), 0.1, 0.9);
    const double length = std::lerp(low.length, high.length, share);
    const double slope = slope_at(length);
    if (std::abs(slope) <= flat_slope * decrement) return length;
    // Where the same end moves twice, the other counts for less (the Illinois rule).
    End& end = slope < 0 ? low : high;
    if (&end == moved) (slope < 0 ? high : low).slope /= 2;
    end = {length, slope};
    moved = &end;
  }
  return low.length;
}

}  // namespace ssvm
