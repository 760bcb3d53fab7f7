// Steps on a few dual variables converge slowly where the columns have unlike scales, or lie far from the origin. For a
// linear model with a free intercept and few weights, an interior-point method minds neither. It takes over once the
// first solver has spent about what it costs.
//
// A free intercept makes Σ β = 0, so shifting all rows or all kinks changes nothing but the intercept. Both are
// centred.
#include <algorithm>

#include "learners/qp/hinge.hpp"
#include "learners/qp/interior_point.hpp"
#include "learners/referee.hpp"
#include "scoring/score_errors.hpp"
#include "scoring/simd.hpp"

namespace ssvm {
namespace {

constexpr double most_finish_entries = 1 << 25;
/// The method takes about as long as visiting so many of a row's entries, for each constraint and each
/// (weights + finish_overhead)².
constexpr double cost_per_square = 2;
constexpr double finish_overhead = 25;
/// A first solver that is still this far from the optimum is given up so many times sooner.
constexpr double impatient_gap = 0.1;
constexpr double impatience = 4;
/// Each solution is this much more accurate than the last, and the first than the tolerance.
constexpr double refinement = 0.01;

/// The examples' hinges, on centred rows and kinks.
class CentredHinges {
 public:
  explicit CentredHinges(const Job& job) : job_(job), rows_(job.problem.examples.inputs().input), mean_(rows_.width()) {
    ScoredExample example(job.problem);
    const double share = 1 / static_cast<double>(job.examples.size());
    for (const std::size_t e : job.examples) {
      example.select(e);
      const Hinge& hinge = hinges_.emplace_back(job.objective.surrogate->hinge_of(example, job.cost(e)));
      mean_kink_ += share * (hinge.high > 0 ? hinge.floor : hinge.ceiling);
      const RowView row = rows_.at(e, 0);
      for (std::size_t k = 0; k < row.size; ++k) mean_[row.column[k]] += share * row.value[k];
    }
  }

  /// Each example has the constraints of the floor and of the ceiling, where it has those, and ξ ≥ 0.
  DenseProblem written_out() const {
    DenseProblem problem{.has_free_intercept = true};
    std::size_t count = 0;
    for (const Hinge& hinge : hinges_) count += 1 + (hinge.high > 0 ? 1 : 0) + (hinge.low < 0 ? 1 : 0);
    problem.normals = Matrix(count, mean_.size() + 1);
    for (std::size_t i = 0; i < hinges_.size(); ++i) {
      const double c = job_.cost(job_.examples[i]);
      const Vector row = centred_row(i);
      for (const auto& [bound, kink] : sides_of(hinges_[i])) {
        if (bound == 0) continue;
        double* const normal = &problem.normals(problem.offsets.size(), 0);
        std::ranges::transform(row, normal, [slope = bound / c](double x) { return slope * x; });
        normal[row.size()] = bound / c;
        problem.offsets.push_back(bound / c * (kink - mean_kink_));
      }
      problem.offsets.push_back(0);
      problem.group_starts.push_back(problem.offsets.size());
      problem.costs.push_back(c);
    }
    return problem;
  }

  /// Gives w the best intercept for the rows as they are, in its last place, and returns the objective.
  double complete(Vector& w) const {
    std::vector<double> scores;
    InterceptSearch search(hinges_.size());
    for (std::size_t i = 0; i < hinges_.size(); ++i) {
      scores.push_back(simd::dot(rows_.at(job_.examples[i], 0), w.data()));
      search.add(hinges_[i], scores.back());
    }
    w.back() = search.best();
    double objective = dot(w.data(), w.data(), mean_.size()) / 2;
    for (std::size_t i = 0; i < hinges_.size(); ++i) objective += hinges_[i].cost(scores[i] + w.back());
    return objective;
  }

  void offer_dual(std::span<const double> alpha, Referee& referee) const {
    const std::vector<double> beta = balanced_beta(alpha);
    Vector v(mean_.size());
    double gain = 0;
    double size_of_gains = 0;
    double norm_bound = 0;
    for (std::size_t i = 0; i < beta.size(); ++i) {
      const Vector row = centred_row(i);
      axpby(beta[i], row, 1, v);
      const double own_gain = beta[i] * ((beta[i] > 0 ? hinges_[i].floor : hinges_[i].ceiling) - mean_kink_);
      gain += own_gain;
      size_of_gains += std::abs(own_gain);
      norm_bound += std::abs(beta[i]) * std::sqrt(dot(row.data(), row.data(), row.size()));
    }
    const double squared_norm = dot(v.data(), v.data(), v.size());
    const double error_of_v = epsilon * norm_bound;
    referee.expect_rounding(epsilon * error_growth(beta.size()) * size_of_gains +
                            error_of_v * (std::sqrt(squared_norm) + error_of_v));
    referee.offer_dual(gain - squared_norm / 2);
  }

 private:
  /// Each bound of β, with its kink.
  static std::array<std::pair<double, double>, 2> sides_of(const Hinge& hinge) {
    return {{{hinge.high, hinge.floor}, {hinge.low, hinge.ceiling}}};
  }

  Vector centred_row(std::size_t i) const {
    Vector centred(mean_.size());
    const RowView row = rows_.at(job_.examples[i], 0);
    for (std::size_t k = 0; k < row.size; ++k) centred[row.column[k]] = row.value[k];
    std::ranges::transform(centred, mean_, centred.begin(), std::minus());
    return centred;
  }

  std::vector<double> balanced_beta(std::span<const double> alpha) const {
    std::vector<double> beta(hinges_.size());
    Balance balance;
    auto next = alpha.begin();
    for (std::size_t i = 0; i < beta.size(); ++i) {
      for (const auto& [bound, kink] : sides_of(hinges_[i])) {
        if (bound == 0) continue;
        beta[i] += bound * std::min(*next / job_.cost(job_.examples[i]), 1.0);
        ++next;
      }
      ++next;  // that of ξ ≥ 0
      balance.add(beta[i]);
    }
    for (double& value : beta) value = balance.shrunk(value);
    return beta;
  }

  const Job& job_;
  const ExampleRows& rows_;
  std::vector<Hinge> hinges_;  // as in Job::examples
  Vector mean_;
  double mean_kink_ = 0;
};

class DenseFinish final : public ConvexSolver {
 public:
  DenseFinish(std::unique_ptr<ConvexSolver> first, double cost_of_step, const Job& job, Referee& referee)
      : first_(std::move(first)), cost_of_step_(cost_of_step), job_(job), referee_(referee) {}

  void begin(const Weights* start) override { first_->begin(start); }

  void step() override {
    if (is_due()) return solve_densely();
    const double earlier = referee_.bounds().primal;
    first_->step();
    spent_ += cost_of_step_;
    if (referee_.bounds().primal < earlier) best.clear();
  }

  void serialize(Archive& archive) override { archive(*first_, spent_, accuracy_, is_defeated_, best); }
  void recompute_dual() override { first_->recompute_dual(); }

  /// `best` holds a dense solution and then its intercept, unless the first solver has a better model.
  Weights model() override {
    if (best.empty()) return first_->model();
    Weights weights{.input = Matrix(best.size() - 1, 1)};
    std::copy_n(best.begin(), weights.input.rows, weights.input.values.begin());
    return with_intercept(std::move(weights), best.back());
  }

 private:
  bool is_due() const {
    const auto constraints = static_cast<double>(3 * job_.examples.size());
    const auto weights = static_cast<double>(padded(job_.problem.examples.inputs().input.width() + 1));
    if (is_defeated_ || constraints * weights > most_finish_entries) return false;
    const double cost = cost_per_square * std::max(constraints, weights) * std::pow(weights + finish_overhead, 2);
    return spent_ * (referee_.bounds().gap() > impatient_gap ? impatience : 1) > cost;
  }

  void solve_densely() {
    const CentredHinges hinges(job_);
    accuracy_ *= refinement;
    DenseSolution solution = solve_by_interior_point(hinges.written_out(), accuracy_, job_.problem.cancellation);
    is_defeated_ = !solution.is_accurate;
    referee_.count_pass();
    hinges.offer_dual(solution.alpha, referee_);
    const double objective = hinges.complete(solution.w);
    if (referee_.offer_primal({objective, objective})) best = std::move(solution.w);
  }

  std::unique_ptr<ConvexSolver> first_;
  double cost_of_step_;
  const Job& job_;
  Referee& referee_;
  double spent_ = 0;
  double accuracy_ = job_.options.tolerance;
  bool is_defeated_ = false;  // by rounding
};

}  // namespace

std::unique_ptr<ConvexSolver> with_dense_finish(std::unique_ptr<ConvexSolver> first, double cost_of_step,
                                                const Job& job, Referee& referee) {
  const bool is_linear = job.options.is_linear();
  if (!is_linear || job.options.intercept != Intercept::free) return first;
  return std::make_unique<DenseFinish>(std::move(first), cost_of_step, job, referee);
}

}  // namespace ssvm
