// Limited-memory BFGS for a smooth surrogate. A step is one evaluation of the objective f, at the next point of a
// backtracking line search.
//
// f is strongly convex with modulus 1, so f(w) − ½‖∇f(w)‖² is a lower bound on the optimum. For the log loss it is the
// dual objective of the model's own marginals.
//
// With an L1 term, the subgradient of least norm takes the gradient's place, and no weight passes through 0 in one step
// (Andrew and Gao, 2007).
//
// With unknown labels f is not convex. But holding their posterior at that of w gives a convex bound on f, as in EM,
// that has the same value and gradient at w. The same formula then says how much a round of EM could still gain.
#include "learners/smooth/lbfgs.hpp"

#include <cmath>

#include "learners/combinators/takeover.hpp"
#include "learners/newton/handover.hpp"
#include "learners/newton/repair.hpp"
#include "learners/referee.hpp"
#include "learners/smooth/free_intercept.hpp"
#include "learners/smooth/risk.hpp"
#include "learners/solver.hpp"

namespace ssvm {
namespace {

constexpr std::size_t remembered_steps = 6;
/// A step must gain this share of what its slope promises (Armijo's rule).
constexpr double sufficient_decrease = 1e-4;
/// A line search that has shortened its step so many times starts again from the gradient.
constexpr std::size_t most_backtracks = 20;
/// The diagonal is estimated again after so many moves, and from then on each time that their number has doubled.
constexpr std::size_t first_rescaling = 10;

class Lbfgs final : public ConvexSolver {
 public:
  Lbfgs(const Job& job, Space& space, Referee& referee)
      : job_(job),
        regulariser_(job.objective.regulariser),
        space_(space),
        referee_(referee),
        risk_(job, space),
        intercept_(job, space, risk_) {}

  void begin(const Weights* start) override {
    evaluate_trial();
    start_from_trial();
    if (start == nullptr) return;
    trial_.w = space_.vector_of(*start, job_.examples);
    evaluate_trial();
    if (trial_.value < current_.value) start_from_trial();
  }

  void step() override {
    trial_.w = current_.w;
    if (is_sparse()) return step_within_orthant();
    intercept_.move(search_.length, direction_, trial_.w);
    judge_trial();
  }

  void serialize(Archive& archive) override {
    archive(current_.w, current_.gradient, current_.of_l1, current_.value, direction_, search_, inverse_hessian_,
            intercept_, moves_, next_rescaling_, repairs_);
  }

  Weights model() override { return space_.weights(current_.w); }

 private:
  struct Point {
    Vector w, gradient;
    Vector of_l1 = {};  // the part of the gradient that an L1 term has added
    double value = 0, rounding = 0;
  };
  struct LineSearch {
    double slope = 0;  // along the direction, at the current point
    double length = 1;
    std::size_t backtracks = 0;
  };

  bool is_sparse() const { return !space_.thresholds().empty(); }

  void step_within_orthant() {
    Vector step = direction_;
    for (std::size_t k = 0; k < step.size(); ++k) {
      const double weight = current_.w[k];
      step[k] *= search_.length;
      if (space_.thresholds()[k] > 0 && weight * (weight + step[k]) < 0) step[k] = -weight;
    }
    intercept_.move(1, step, trial_.w);
    judge_trial();
  }

  void judge_trial() {
    evaluate_trial();
    if (is_trial_acceptable()) {
      move_to_trial();
    } else {
      backtrack();
    }
  }

  void add_subgradient_of_l1(Point& point) const {
    point.of_l1.resize(space_.thresholds().size());
    for (std::size_t k = 0; k < point.of_l1.size(); ++k) {
      const double threshold = space_.thresholds()[k];
      point.of_l1[k] = point.w[k] != 0 ? std::copysign(threshold, point.w[k])
                                       : std::clamp(-point.gradient[k], -threshold, threshold);
      point.gradient[k] += point.of_l1[k];
    }
  }

  /// Leaves the last step in direction_, and the change of the smooth part's gradient in the trial. That is of the
  /// weights that are free to move.
  void take_differences() {
    scale(search_.length, direction_);
    axpby(1, current_.gradient, -1, trial_.gradient);
    for (std::size_t k = 0; k < current_.of_l1.size(); ++k) {
      if (space_.thresholds()[k] == 0) continue;
      direction_[k] = current_.w[k] - trial_.w[k];
      const bool is_free = current_.w[k] != 0 || direction_[k] != 0;
      trial_.gradient[k] = is_free ? trial_.gradient[k] - current_.of_l1[k] + trial_.of_l1[k] : 0;
    }
  }

  void evaluate_trial(std::span<const double> shares = {}) {
    const Cost risk = risk_.evaluate(trial_.w, trial_.gradient, shares);
    regulariser_.add_gradient(space_, trial_.w, trial_.gradient);
    intercept_.centre(trial_.gradient);
    add_subgradient_of_l1(trial_);
    trial_.value = risk.found + regulariser_.value(space_, trial_.w);
    trial_.rounding = risk.allowance + epsilon * error_growth(job_.examples.size() + space_.size()) * trial_.value;
    referee_.count_pass();
    referee_.count_oracle_calls(static_cast<std::uint64_t>(risk.oracle_calls));
  }

  double slope_at(const Point& point) const { return space_.inner(point.gradient, direction_); }

  /// Near the optimum a gain is lost in rounding, and the slope tells of it instead (Hager and Zhang, 2005).
  bool is_trial_acceptable() const {
    const double rise = trial_.value - current_.value;
    if (rise <= sufficient_decrease * search_.length * search_.slope) return true;
    return rise <= trial_.rounding && slope_at(trial_) <= (2 * sufficient_decrease - 1) * search_.slope;
  }

  /// To the lowest point of a parabola through what is known, within limits.
  void backtrack() {
    if (++search_.backtracks > most_backtracks) {
      (intercept_.is_fitted_alone() ? intercept_.inverse_hessian : inverse_hessian_).forget();
      return choose_direction();
    }
    const double promised = -search_.length * search_.slope;
    const double lowest = promised / (2 * (trial_.value - current_.value + promised));
    search_.length *= std::fmin(std::fmax(lowest, 0.1), 0.5);
  }

  void start_from_trial() {
    std::swap(current_, trial_);
    offer_bounds();
    estimate_diagonal();
    choose_direction();
  }

  void move_to_trial() {
    std::swap(current_, trial_);
    if (++moves_ == next_rescaling_) {
      estimate_diagonal();
      next_rescaling_ *= 2;
    }
    take_differences();
    if (intercept_.is_fitted_alone()) {
      Vector step = intercept_.part_of(direction_);
      Vector change = intercept_.part_of(trial_.gradient);
      intercept_.inverse_hessian.update(step, change);
    } else {
      inverse_hessian_.update(direction_, trial_.gradient);
    }
    offer_bounds();
    choose_direction();
    repair_dual_if_due();
  }

  void offer_bounds() {
    referee_.expect_rounding(current_.rounding);
    referee_.offer_primal({current_.value, current_.value});
    const double of_intercept = intercept_.gap_at(current_.w, current_.gradient, current_.value);
    intercept_.plan(regulariser_.quadratic_conjugate(space_, current_.gradient), of_intercept, current_.value);
    if (is_convex_) {
      referee_.offer_dual(dual_at(current_));
    } else {
      referee_.replace_dual(dual_at(current_));
    }
  }

  double dual_at(const Point& point) const {
    const double of_gradient = regulariser_.quadratic_conjugate(space_, point.gradient);
    const double rounding = risk_.gradient_rounding();
    const double of_rounding = rounding * (std::sqrt(2 * of_gradient) + rounding);
    return point.value - of_gradient - of_rounding - intercept_.gap_at(point.w, point.gradient, point.value);
  }

  /// With a smaller C for some examples the optimum is no higher, so that problem's bound holds too. The risk must have
  /// been evaluated last at the current point.
  void repair_dual_if_due() {
    if (space_.scaled_weights().empty()) return;
    Vector light = current_.gradient;
    for (const auto& [place, penalty] : space_.scaled_weights()) light[place] = 0;
    const double of_light = regulariser_.quadratic_conjugate(space_, light);
    const LaggingDual dual{current_.value - of_light,
                           regulariser_.quadratic_conjugate(space_, current_.gradient) - of_light};
    const double of_step = work_of_step(space_.heavy_tables(), static_cast<double>(job_.examples.size()), HUGE_VAL);
    if (!repairs_.is_due(referee_, dual, risk_.work(), of_step)) return;
    WrittenConstraints heavy(space_.heavy_tables(), regulariser_.penalties(space_), space_.thresholds());
    risk_.write_tangents(heavy);
    const Vector repaired =
        repaired_shares(heavy, current_.w, false, referee_.closing_gap(), job_.problem.cancellation);
    std::vector<double> shares(job_.examples.size());
    for (std::size_t i = 0; i < shares.size(); ++i) shares[i] = repaired[heavy.normals->place(i, 0)];
    trial_.w = current_.w;
    evaluate_trial(shares);
    referee_.offer_dual(dual_at(trial_));
  }

  /// The diagonal alone is a poor guide where features are correlated, so half of its correction does best.
  void estimate_diagonal() {
    inverse_hessian_.diagonal = risk_.curvatures(intercept_.means());
    intercept_.inverse_hessian.diagonal = intercept_.part_of(inverse_hessian_.diagonal);
    Vector& diagonal = inverse_hessian_.diagonal;
    std::vector<double> of_scaled;
    for (const auto& [place, penalty] : space_.scaled_weights()) of_scaled.push_back(diagonal[place] + penalty);
    for (double& entry : diagonal) entry = 1 / std::sqrt(1 + entry);
    // A column may have been shrunk for the sake of a few outliers, which have no curvature once they are right.
    for (std::size_t k = 0; k < of_scaled.size(); ++k) {
      if (of_scaled[k] < 1) diagonal[space_.scaled_weights()[k].place] = 1 / of_scaled[k];
    }
    for (double& entry : intercept_.inverse_hessian.diagonal) entry = 1 / (1 + entry);
  }

  void choose_direction() {
    if (intercept_.is_fitted_alone()) {
      intercept_.descend(current_.gradient, direction_);
    } else {
      inverse_hessian_.descend(current_.gradient, direction_);
    }
    // A weight leaves 0 only against its subgradient.
    for (std::size_t k = 0; k < space_.thresholds().size(); ++k) {
      if (space_.thresholds()[k] > 0 && current_.w[k] == 0 && direction_[k] * current_.gradient[k] >= 0)
        direction_[k] = 0;
    }
    search_ = {.slope = slope_at(current_)};
  }

  const Job& job_;
  const Regulariser& regulariser_;
  Space& space_;
  Referee& referee_;
  SmoothRisk risk_;
  FreeIntercept intercept_;
  bool is_convex_ = !job_.is_latent();
  Point current_{space_.zero(), space_.zero()};
  Point trial_{space_.zero(), space_.zero()};
  Vector direction_;
  LineSearch search_;
  RepairSchedule repairs_;
  InverseHessian inverse_hessian_{remembered_steps};
  std::size_t moves_ = 0;
  std::size_t next_rescaling_ = first_rescaling;
};

std::unique_ptr<ConvexSolver> make_lbfgs(const Job& job, Space& space, Referee& referee) {
  space.scale_heavy_columns(job.options.intercept == Intercept::free);
  return std::make_unique<Lbfgs>(job, space, referee);
}

}  // namespace

// Many rows give the objective curvature in all directions, so L-BFGS hardly feels a large C, as dual methods do. And
// where a heavy column separates some examples, as a rare one will, its weight has far to go along a flat tail.
std::unique_ptr<ConvexSolver> with_lbfgs_finish(std::unique_ptr<ConvexSolver> first, const Job& job, Space& space,
                                                Referee& referee) {
  constexpr std::size_t rows_per_weight = 10;
  constexpr double fewest_passes = 40;
  constexpr double usual_passes = 300;
  constexpr std::size_t few_heavy_columns = 32;
  const bool is_tall = job.problem.examples.inputs().input.rows.count() >= rows_per_weight * space.size();
  const std::size_t heavy_columns = space.heavy_tables().empty() ? 0 : space.heavy_tables().front().rows;
  if (!is_tall && heavy_columns == 0) return first;
  const auto is_due = [=, &referee] {
    if (!is_tall && heavy_columns > few_heavy_columns) return true;
    return referee.passes() >= fewest_passes && referee.passes_to_come() > usual_passes;
  };
  const auto make_second = [&](const Weights* model) {
    auto lbfgs = std::make_unique<Lbfgs>(job, space, referee);
    if (model != nullptr) lbfgs->begin(model);
    return lbfgs;
  };
  return std::make_unique<Takeover>(std::move(first), is_due, make_second, referee);
}

const Solver lbfgs_solver{.name = "lbfgs",
                          .make = make_lbfgs,
                          .form = Surrogate::Form::smooth,
                          .asks_oracle = true,
                          .takes_free_intercept = true,
                          .takes_l1 = true};

}  // namespace ssvm
