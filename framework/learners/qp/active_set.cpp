#include "learners/qp/active_set.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <vector>

namespace ssvm {
namespace {

/// This share is added to the diagonal. Where G is singular or 0, a step then runs along its null space to a bound.
constexpr double ridge_on_face = 1e-14;
constexpr std::size_t most_active_set_steps = 100;

/// The step to the maximum over the active weights, of which the first makes up for the others' changes.
Eigen::VectorXd step_on_face(const Eigen::MatrixXd& gram, const Eigen::VectorXd& gradient, double total,
                             const std::vector<Eigen::Index>& active) {
  const Eigen::Index first = active.front();
  const std::vector<Eigen::Index> others(active.begin() + 1, active.end());
  Eigen::MatrixXd system = gram(others, others);
  const Eigen::VectorXd sizes = system.diagonal().array() + gram(first, first);
  const Eigen::VectorXd with_first = gram.col(first)(others).array() - gram(first, first) / 2;
  system.colwise() -= with_first;
  system.rowwise() -= with_first.transpose();
  const Eigen::VectorXd slopes = gradient(others).array() - gradient[first];
  system.diagonal() += ridge_on_face * (sizes + slopes.cwiseAbs() / total);
  const Eigen::VectorXd changes = system.ldlt().solve(slopes);
  Eigen::VectorXd step = Eigen::VectorXd::Zero(gradient.size());
  step(others) = changes;
  step[first] = -changes.sum();
  return step;
}

}  // namespace

void maximise_on_simplex(std::span<const double> b, const std::function<double(std::size_t, std::size_t)>& gram,
                         std::span<double> alpha) {
  const Eigen::Index size = std::ssize(b);
  const Eigen::MatrixXd matrix = Eigen::MatrixXd::NullaryExpr(size, size, gram);
  const Eigen::Map<const Eigen::VectorXd> offsets(b.data(), size);
  Eigen::Map<Eigen::VectorXd> weights(alpha.data(), size);
  bool is_best_on_face = true;
  for (std::size_t count = 0; count < most_active_set_steps; ++count) {
    const Eigen::VectorXd gradient = offsets - matrix * weights;
    std::vector<Eigen::Index> active;
    for (Eigen::Index j = 0; j < size; ++j) {
      if (weights[j] > 0) active.push_back(j);
    }
    std::iter_swap(active.begin(), std::ranges::max_element(active, {}, [&](Eigen::Index j) { return weights[j]; }));
    if (is_best_on_face) {
      Eigen::Index steepest = 0;
      gradient.maxCoeff(&steepest);
      if (weights[steepest] > 0) return;
      active.push_back(steepest);
    }
    const Eigen::VectorXd step = step_on_face(matrix, gradient, weights.sum(), active);
    if (!step.allFinite()) return;
    double length = 1;
    Eigen::Index blocking = -1;
    for (const Eigen::Index j : active) {
      if (weights[j] + length * step[j] >= 0) continue;
      length = -weights[j] / step[j];
      blocking = j;
    }
    weights = (weights + length * step).cwiseMax(0);
    is_best_on_face = blocking < 0;
    if (!is_best_on_face) weights[blocking] = 0;
  }
}

}  // namespace ssvm
