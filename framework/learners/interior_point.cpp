// Mehrotra's predictor-corrector method (1992). With the room sⱼ = ξᵢ − bⱼ + w·aⱼ of each constraint, it takes Newton
// steps toward
//
//     w = Σ α a,   αⱼ sⱼ = μ,   Σⱼ αᵢⱼ = Cᵢ,
//
// as μ falls to 0. Eliminating α, s and ξ leaves a system the size of w. With D = α/s, and ã the normal less its
// group's D-weighted mean, the step that changes each αs by t is
//
//     (I + Σ D ã ãᵀ) Δw = Σ α a − w + Σ (t/s) ã,   Δs = ã·Δw + Σ(t/s) / Σ D,   Δα = t/s − D Δs.
#include "learners/interior_point.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace ssvm {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::VectorXd;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr int most_iterations = 60;
/// A step goes at most this share of the way to a bound.
constexpr double damping = 0.99;
/// This share is added to the system's diagonal, which keeps it definite once D spans more digits than a double.
constexpr double ridge = 1e-14;

/// The longest multiple of `change`, up to 1, that keeps `values` positive.
double longest_step(const ArrayXd& values, const ArrayXd& change) {
  return std::min(1.0, damping / std::max((-change / values).maxCoeff(), damping));
}

class InteriorPoint {
 public:
  explicit InteriorPoint(const DenseProblem& problem)
      : problem_(problem), offsets_(ArrayXd::Map(problem.offsets.data(), std::ssize(problem.offsets))) {
    const auto all = RowMajor::Map(problem.normals.values.data(), offsets_.size(), Index(problem.normals.stride()));
    for (Index column = 0; column < all.cols(); ++column) {
      if (!all.col(column).isZero(0)) used_columns_.push_back(column);
    }
    normals_ = all(Eigen::seqN(0, all.rows()), used_columns_);
    centred_ = normals_;
    w_.setZero(normals_.cols());
    alpha_.setOnes(offsets_.size());
    room_ = 2 * offsets_.abs().maxCoeff() - offsets_;
    fill_budgets();
  }

  double relative_gap() const {
    const ArrayXd violations = offsets_ - (normals_ * w_).array();
    double primal = w_.squaredNorm() / 2;
    for_each_group([&](auto group, double cost) { primal += cost * violations(group).maxCoeff(); });
    const double dual = (alpha_ * offsets_).sum() - v().squaredNorm() / 2;
    return 1 - dual / primal;
  }

  /// Returns false, and stays where it is, if rounding has spoilt the step.
  bool advance() {
    factorise();
    const ArrayXd products = alpha_ * room_;
    const Step guess = step_for(-products);
    const double reached = ((alpha_ + guess.length * guess.alpha) * (room_ + guess.length * guess.room)).mean();
    const double mu = products.mean() * std::pow(reached / products.mean(), 3);
    const Step step = step_for(mu - products - guess.length * guess.alpha * guess.room);
    if (!step.alpha.allFinite() || !step.w.allFinite()) return false;
    w_ += step.length * step.w;
    alpha_ += step.length * step.alpha;
    room_ += step.length * step.room;
    fill_budgets();
    return true;
  }

  DenseSolution solution() const {
    DenseSolution solution{Vector(problem_.normals.columns), {alpha_.begin(), alpha_.end()}};
    for (Index k = 0; k < w_.size(); ++k) solution.w[used_columns_[k]] = w_[k];
    return solution;
  }

 private:
  struct Step {
    VectorXd w;
    ArrayXd room, alpha;
    double length = 0;
  };

  /// Calls visit(the group's indices, its C).
  template <class Visit>
  void for_each_group(const Visit& visit) const {
    const std::vector<std::size_t>& starts = problem_.group_starts;
    for (std::size_t i = 0; i < problem_.costs.size(); ++i)
      visit(Eigen::seqN(Index(starts[i]), Index(starts[i + 1] - starts[i])), problem_.costs[i]);
  }

  VectorXd v() const { return normals_.transpose() * alpha_.matrix(); }

  /// Steps keep Σ α = C but for rounding.
  void fill_budgets() {
    for_each_group([&](auto group, double cost) { alpha_(group) *= cost / alpha_(group).sum(); });
  }

  void factorise() {
    ratios_ = alpha_ / room_;
    Eigen::RowVectorXd mean;
    for_each_group([&](auto group, double /*cost*/) {
      const auto rows = normals_.middleRows(group.first(), group.size());
      mean.noalias() = ratios_(group).matrix().transpose().lazyProduct(rows) / ratios_(group).sum();
      centred_.middleRows(group.first(), group.size()) = rows.rowwise() - mean;
    });
    const RowMajor weighted = ratios_.sqrt().matrix().asDiagonal() * centred_;
    Eigen::MatrixXd system = Eigen::MatrixXd::Identity(w_.size(), w_.size());
    system.selfadjointView<Eigen::Lower>().rankUpdate(weighted.transpose());
    system.diagonal() *= 1 + ridge;
    factors_.compute(system);
  }

  Step step_for(const ArrayXd& change_of_products) const {
    const ArrayXd pull = change_of_products / room_;
    Step step;
    step.w = factors_.solve(v() - w_ + centred_.transpose() * pull.matrix());
    step.room = centred_ * step.w;
    for_each_group([&](auto group, double /*cost*/) { step.room(group) += pull(group).sum() / ratios_(group).sum(); });
    step.alpha = pull - ratios_ * step.room;
    step.length = std::min(longest_step(alpha_, step.alpha), longest_step(room_, step.room));
    return step;
  }

  const DenseProblem& problem_;
  std::vector<Index> used_columns_;
  RowMajor normals_, centred_;  // in those columns
  ArrayXd offsets_, alpha_, room_, ratios_;
  VectorXd w_;
  Eigen::LDLT<Eigen::MatrixXd> factors_;
};

}  // namespace

DenseSolution solve_by_interior_point(const DenseProblem& problem, double accuracy, const Cancellation& cancellation) {
  InteriorPoint point(problem);
  bool is_accurate = false;
  for (int iteration = 0; iteration < most_iterations && !is_accurate && point.advance(); ++iteration) {
    cancellation.check();
    is_accurate = std::abs(point.relative_gap()) <= accuracy;
  }
  DenseSolution solution = point.solution();
  solution.is_accurate = is_accurate;
  return solution;
}

// Divided by 1 + κ, that is the plain problem in w − κ/(1 + κ) · centre.
DenseSolution solve_near(DenseProblem problem, const Vector& centre, double kappa, double accuracy,
                         const Cancellation& cancellation) {
  const double share = kappa / (1 + kappa);
  for (std::size_t j = 0; j < problem.offsets.size(); ++j)
    problem.offsets[j] -= share * dot(&problem.normals(j, 0), centre.data(), centre.size());
  for (double& cost : problem.costs) cost /= 1 + kappa;
  DenseSolution solution = solve_by_interior_point(problem, accuracy, cancellation);
  mix(share, centre, 1, solution.w);
  for (double& alpha : solution.alpha) alpha *= 1 + kappa;
  return solution;
}

}  // namespace ssvm
