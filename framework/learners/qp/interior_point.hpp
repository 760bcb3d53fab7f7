#pragma once

#include "scoring/vector.hpp"
#include "support/cancellation.hpp"

namespace ssvm {

/// Minimise ½‖w‖² + Σ Cᵢ ξᵢ, subject to ξᵢ ≥ bⱼ − w·aⱼ for each j of group i. ξᵢ ≥ 0 must be among those.
struct DenseProblem {
  double objective_at(const Vector& w) const;

  Matrix normals;
  std::vector<double> offsets;
  std::vector<std::size_t> group_starts{0};
  std::vector<double> costs;
  bool has_free_intercept = false;  // the last weight is then left out of ‖w‖², and Σ α a must be 0 there
};

struct DenseSolution {
  Vector w;
  std::vector<double> alpha;  // feasible for the dual
  bool is_accurate = false;
};

/// Solves to this relative gap, unless rounding forbids it. The time is linear in the constraints and quadratic in the
/// weights, however they are scaled.
DenseSolution solve_by_interior_point(const DenseProblem& problem, double accuracy, const Cancellation& cancellation);
/// Likewise with an extra κ/2 ‖w − centre‖² in the objective.
DenseSolution solve_near(const DenseProblem& problem, const Vector& centre, double kappa, double accuracy,
                         const Cancellation& cancellation);

}  // namespace ssvm
