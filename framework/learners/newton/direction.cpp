#include "learners/newton/direction.hpp"

#include <utility>

#include "learners/newton/pieces.hpp"
#include "scoring/block.hpp"

namespace ssvm {
namespace {

/// Conjugate gradients end once the residual has shrunk to this share, in the preconditioner's norm.
constexpr double accuracy_of_direction = 0.2;
constexpr std::size_t most_iterations = 500;
/// A free intercept is given this share of one group's curvature where none is free, so that a step exists.
constexpr double least_curvature_share = 0.01;
/// The free groups are copied together if they are under this share of all.
constexpr double sparse_share = 0.3;

}  // namespace

double conjugate_of(const Constraints& constraints, const Vector& v) {
  double sum = 0;
  for (std::size_t k = 0; k < v.size(); ++k) {
    if (constraints.penalties[k] > 0) sum += v[k] * v[k] / constraints.penalties[k];
  }
  return sum / 2;
}

void DirectionFinder::prepare(const Projection& projection, bool needs_products) {
  const Jacobians& jacobians = projection.jacobians;
  const Normals& normals = *constraints_.normals;
  const std::size_t groups = constraints_.costs.size();
  Subset free(groups);
  std::size_t count = 0;
  for (std::size_t g = 0; g < groups; ++g) {
    free[count] = g;
    count += jacobians.stiffness[g] > 0 ? 1 : 0;
  }
  free.resize(count);
  const double usual_stiffness =
      dot(projection.sigmas.data(), constraints_.costs.data(), groups) / static_cast<double>(groups);
  std::ranges::replace(diagonal_, 0.0, (free.empty() ? least_curvature_share : epsilon) * usual_stiffness);
  blocks_.factorise(diagonal_, free.size(), cancellation_, [&](std::size_t i, BlockHessian::Sums& sums) {
    const std::size_t g = free[i];
    normals.add_curvature(g, &jacobians.d[normals.place(g, 0)], jacobians.stiffness[g], jacobians.centring[g], sums);
  });
  normals_ = &normals;
  jacobians_ = &jacobians;
  if (needs_products && static_cast<double>(free.size()) < sparse_share * static_cast<double>(groups))
    keep_only(free, jacobians);
}

void DirectionFinder::keep_only(const Subset& free, const Jacobians& all) {
  const Normals& normals = *constraints_.normals;
  free_normals_ = normals.only(free);
  Jacobians& own = free_jacobians_;
  own.d.assign(free_normals_->starts.back(), 0);
  own.centring.assign(free_normals_->panels() * panel_width, 0);
  own.stiffness.assign(own.centring.size(), 0);
  for (std::size_t i = 0; i < free.size(); ++i) {
    const std::size_t g = free[i];
    own.centring[i] = all.centring[g];
    own.stiffness[i] = all.stiffness[g];
    const std::size_t size = std::min(free_normals_->size_of(i / panel_width), normals.size_of(g / panel_width));
    for (std::size_t k = 0; k < size; ++k) own.d[free_normals_->place(i, k)] = all.d[normals.place(g, k)];
  }
  normals_ = free_normals_.get();
  jacobians_ = &own;
}

Vector DirectionFinder::times_hessian(const Vector& x) const {
  cancellation_.check();
  const auto add_run = [&](std::size_t /*piece*/, std::size_t first, std::size_t last, Vector& part) {
    thread_local Vector buffer;
    double* const margins = room_for(buffer, normals_->starts[last] - normals_->starts[first]);
    normals_->multiply(x, first, last, margins);
    apply(*jacobians_, *normals_, first, last, margins);
    normals_->add(first, last, margins, part);
  };
  Vector product = Pieces(constraints_, *normals_).add_up(x.size(), add_run);
  for (std::size_t k = 0; k < x.size(); ++k) product[k] += diagonal_[k] * x[k];
  return product;
}

Vector DirectionFinder::find(const Projection& projection, Vector diagonal, const Vector& gradient,
                             double most_residual) {
  diagonal_ = std::move(diagonal);
  const auto inner = [](const Vector& x, const Vector& y) { return dot(x.data(), y.data(), x.size()); };
  const bool is_exact =
      constraints_.tables.size() == 1 && constraints_.tables[0].columns == 1 && std::isinf(most_residual);
  prepare(projection, !is_exact);
  Vector direction(gradient.size());
  Vector residual = gradient;
  scale(-1, residual);
  const Vector shifts = take_out_shifts(constraints_.tables, residual);
  Vector preconditioned = residual;
  blocks_.solve(preconditioned);
  if (is_exact) return preconditioned;
  Vector search = preconditioned;
  double size = inner(residual, preconditioned);
  const double enough = accuracy_of_direction * accuracy_of_direction * size;
  for (std::size_t iteration = 0; iteration < most_iterations; ++iteration) {
    const Vector product = times_hessian(search);
    const double length = size / inner(search, product);
    if (!std::isfinite(length) || length <= 0) break;
    axpby(length, search, 1, direction);
    axpby(-length, product, 1, residual);
    take_out_shifts(constraints_.tables, residual);
    preconditioned = residual;
    blocks_.solve(preconditioned);
    const double last_size = std::exchange(size, inner(residual, preconditioned));
    if (size <= enough && conjugate_of(constraints_, residual) <= most_residual) break;
    axpby(1, preconditioned, size / last_size, search);
  }
  // A shift has no curvature but the penalty's. In the products, rounding would drown that.
  for (std::size_t k = 0; k < direction.size(); ++k) {
    if (shifts[k] != 0) direction[k] += shifts[k] / constraints_.penalties[k];
  }
  return direction;
}

}  // namespace ssvm
