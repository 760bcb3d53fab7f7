// Mehrotra's predictor-corrector method (1992). With the room sⱼ = ξᵢ − bⱼ + w·aⱼ of each constraint, it takes Newton
// steps toward
//
//     w = Σ α a,   αⱼ sⱼ = μ,   Σⱼ αᵢⱼ = Cᵢ,
//
// as μ falls to 0. Eliminating α, s and ξ leaves a system the size of w. With D = α/s, and ã the normal less its
// group's D-weighted mean, the step that changes each αs by t is
//
//     (I + Σ D ã ãᵀ) Δw = Σ α a − w + Σ (t/s) ã,   Δs = ã·Δw + Σ(t/s) / Σ D,   Δα = t/s − D Δs.
//
// A free intercept has a 0 in the place of its 1 in I, and of its weight in w.
#include "learners/qp/interior_point.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include "scoring/simd.hpp"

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

// Eigen is compiled for the oldest processors, so the products that take the time use our own vector code.
VectorXd product(const RowMajor& matrix, const VectorXd& x) {
  VectorXd result(matrix.rows());
  for (Index r = 0; r < matrix.rows(); ++r) result[r] = simd::dot(matrix.row(r).data(), x.data(), x.size());
  return result;
}

VectorXd sum_of_rows(const Eigen::Ref<const RowMajor>& matrix, const ArrayXd& factors) {
  VectorXd sum = VectorXd::Zero(matrix.cols());
  for (Index r = 0; r < matrix.rows(); ++r) simd::axpby(factors[r], matrix.row(r).data(), 1, sum.data(), sum.size());
  return sum;
}

Table table_of(RowMajor& matrix) { return ssvm_table{matrix.data(), static_cast<std::size_t>(matrix.cols())}; }

class InteriorPoint {
 public:
  /// These offsets and costs replace the problem's.
  InteriorPoint(const DenseProblem& problem, std::span<const double> offsets, std::span<const double> costs)
      : problem_(problem), costs_(costs), offsets_(ArrayXd::Map(offsets.data(), std::ssize(offsets))) {
    const auto all = RowMajor::Map(problem.normals.values.data(), offsets_.size(), Index(problem.normals.stride()));
    Eigen::RowVectorXd sizes = Eigen::RowVectorXd::Zero(all.cols());
    for (const auto& row : all.rowwise()) sizes += row.cwiseAbs();
    for (Index column = 0; column < all.cols(); ++column) {
      if (sizes[column] != 0) used_columns_.push_back(column);
    }
    normals_.setZero(all.rows(), (std::ssize(used_columns_) / SSVM_LANES + 1) * SSVM_LANES);
    normals_.leftCols(std::ssize(used_columns_)) = all(Eigen::seqN(0, all.rows()), used_columns_);
    weighted_.resizeLike(normals_);
    w_.setZero(normals_.cols());
    penalised_.setOnes(normals_.cols());
    if (problem.has_free_intercept) penalised_[std::ssize(used_columns_) - 1] = 0;
    alpha_.setOnes(offsets_.size());
    room_ = 2 * offsets_.abs().maxCoeff() - offsets_;
    fill_budgets();
  }

  double relative_gap() const {
    const ArrayXd violations = offsets_ - product(normals_, w_).array();
    double primal = w_.cwiseProduct(penalised_).squaredNorm() / 2;
    for_each_group([&](auto group, double cost) { primal += cost * violations(group).maxCoeff(); });
    const VectorXd imbalance = v_ - v_.cwiseProduct(penalised_);
    const double dual = (alpha_ * offsets_).sum() - (v_ - imbalance).squaredNorm() / 2 - std::abs(imbalance.dot(w_));
    return 1 - dual / primal;
  }

  /// Returns false, and stays where it is, if rounding has made the step invalid.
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
    for (Index k = 0; k < std::ssize(used_columns_); ++k) solution.w[used_columns_[k]] = w_[k];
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
    for (std::size_t i = 0; i < costs_.size(); ++i)
      visit(Eigen::seqN(Index(starts[i]), Index(starts[i + 1] - starts[i])), costs_[i]);
  }

  /// Steps keep Σ α = C but for rounding.
  void fill_budgets() {
    for_each_group([&](auto group, double cost) { alpha_(group) *= cost / alpha_(group).sum(); });
    v_ = sum_of_rows(normals_, alpha_);
  }

  void factorise() {
    ratios_ = alpha_ / room_;
    roots_ = ratios_.sqrt();
    for_each_group([&](auto group, double /*cost*/) {
      const auto rows = normals_.middleRows(group.first(), group.size());
      const Eigen::RowVectorXd mean = sum_of_rows(rows, ratios_(group)) / ratios_(group).sum();
      for (Index j = group.first(); j < group.first() + group.size(); ++j)
        weighted_.row(j) = roots_[j] * (normals_.row(j) - mean);
    });
    RowMajor system = penalised_.asDiagonal();
    simd::add_gram(table_of(weighted_), weighted_.rows(), table_of(system));
    system.diagonal() *= 1 + ridge;
    factors_.compute(system);
  }

  Step step_for(const ArrayXd& change_of_products) const {
    const ArrayXd pull = change_of_products / room_;
    Step step;
    step.w = factors_.solve(v_ - w_.cwiseProduct(penalised_) + sum_of_rows(weighted_, pull / roots_));
    step.room = product(weighted_, step.w).array() / roots_;
    for_each_group([&](auto group, double /*cost*/) { step.room(group) += pull(group).sum() / ratios_(group).sum(); });
    step.alpha = pull - ratios_ * step.room;
    step.length = std::min(longest_step(alpha_, step.alpha), longest_step(room_, step.room));
    return step;
  }

  const DenseProblem& problem_;
  std::span<const double> costs_;
  std::vector<Index> used_columns_;
  RowMajor normals_;   // in those columns, and padded with zeros
  RowMajor weighted_;  // √D ã
  ArrayXd offsets_, alpha_, room_;
  ArrayXd ratios_, roots_;  // D and √D
  VectorXd w_, v_;
  VectorXd penalised_;  // 1 for each weight, but 0 for a free intercept
  Eigen::LDLT<Eigen::MatrixXd> factors_;
};

DenseSolution solve(InteriorPoint point, double accuracy, const Cancellation& cancellation) {
  bool is_accurate = false;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    if (is_accurate || !point.advance()) break;
    cancellation.check();
    is_accurate = std::abs(point.relative_gap()) <= accuracy;
  }
  DenseSolution solution = point.solution();
  solution.is_accurate = is_accurate;
  return solution;
}

}  // namespace

double DenseProblem::objective_at(const Vector& w) const {
  double objective = dot(w.data(), w.data(), w.size()) / 2;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    double slack = 0;
    for (std::size_t j = group_starts[i]; j < group_starts[i + 1]; ++j)
      slack = std::max(slack, offsets[j] - dot(&normals.values[j * normals.stride()], w.data(), w.size()));
    objective += costs[i] * slack;
  }
  return objective;
}

DenseSolution solve_by_interior_point(const DenseProblem& problem, double accuracy, const Cancellation& cancellation) {
  return solve({problem, problem.offsets, problem.costs}, accuracy, cancellation);
}

// Divided by 1 + κ, that is the plain problem in w − κ/(1 + κ) · centre.
DenseSolution solve_near(const DenseProblem& problem, const Vector& centre, double kappa, double accuracy,
                         const Cancellation& cancellation) {
  const double share = kappa / (1 + kappa);
  const Matrix& normals = problem.normals;
  std::vector<double> offsets = problem.offsets;
  for (std::size_t j = 0; j < offsets.size(); ++j)
    offsets[j] -= share * dot(&normals.values[j * normals.stride()], centre.data(), centre.size());
  std::vector<double> costs = problem.costs;
  for (double& cost : costs) cost /= 1 + kappa;
  DenseSolution solution = solve({problem, offsets, costs}, accuracy, cancellation);
  axpby(share, centre, 1, solution.w);
  for (double& alpha : solution.alpha) alpha *= 1 + kappa;
  return solution;
}

}  // namespace ssvm
