// The first of each pair has the steepest slope, and the second is chosen for the largest gain (Fan, Chen and Lin,
// 2005).
#include "learners/qp/pair_steps.hpp"

#include <cassert>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learners/qp/pair_steps.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ssvm::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, SSVM_LANES> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
using Lanes = hn::Vec<decltype(tag)>;

constexpr double accuracy = 0.1;
constexpr std::size_t steps_per_variable = 20;

/// The first place of the highest among the vectors that it is shown in turn.
class ArgMax {
 public:
  HWY_INLINE ArgMax() : highest_(hn::Set(tag, -HUGE_VAL)), places_(hn::Zero(tag)), next_(hn::Iota(tag, 0)) {}

  HWY_INLINE void take(Lanes values) {
    places_ = hn::IfThenElse(hn::Gt(values, highest_), next_, places_);
    highest_ = hn::Max(highest_, values);
    next_ = hn::Add(next_, hn::Set(tag, lanes));
  }

  HWY_INLINE std::size_t place() const {
    const auto is_lower = hn::Lt(highest_, hn::MaxOfLanes(tag, highest_));
    return static_cast<std::size_t>(hn::GetLane(hn::MinOfLanes(tag, hn::IfThenElse(is_lower, next_, places_))));
  }

 private:
  Lanes highest_, places_, next_;
};

class PairSteps {
 public:
  PairSteps(std::span<Variable> variables, std::span<const double> f, KernelRows& kernel)
      : variables_(variables),
        kernel_(kernel),
        length_(padded(f.size())),
        f_(length_),
        up_(length_, -HUGE_VAL),
        down_(length_, HUGE_VAL),
        diagonal_(length_) {
    for (std::size_t k = 0; k < f.size(); ++k) {
      f_[k] = f[k];
      diagonal_[k] = kernel.diagonal()[k] + variables[k].ridge;
      note_slopes(k);
    }
  }

  void run() {
    double enough = 0;
    std::size_t i = move_scores(0, 0, 0);
    for (std::size_t step = 0; step < steps_per_variable * variables_.size(); ++step) {
      const double highest = up_[i] - f_[i];
      const auto [j, worst] = best_partner(i, highest);
      if (!(worst > enough) || j == i || j >= variables_.size()) return;
      enough = std::max(enough, accuracy * worst);
      const double curvature = std::max(diagonal_[i] + diagonal_[j] - 2 * kernel_[i][j], least_curvature);
      const double wanted = (highest - (down_[j] - f_[j])) / curvature;
      if (!(wanted > 0)) return;
      i = move_scores(i, j, move_weight(i, j, wanted));
    }
  }

 private:
  void note_slopes(std::size_t k) {
    up_[k] = variables_[k].slope_up(0);
    down_[k] = variables_[k].slope_down(0);
  }

  /// The variable to lower, and the worst violation of any pair.
  std::pair<std::size_t, double> best_partner(std::size_t i, double highest) const {
    const double* const row_i = kernel_[i];
    ArgMax gains;
    Lanes worst = hn::Zero(tag);
    for (std::size_t k = 0; k < length_; k += lanes) {
      const Lanes slope = hn::Sub(hn::Load(tag, &down_[k]), hn::Load(tag, &f_[k]));
      const Lanes violation = hn::Max(hn::Sub(hn::Set(tag, highest), slope), hn::Zero(tag));
      const Lanes both = hn::Add(hn::Set(tag, diagonal_[i]), hn::Load(tag, &diagonal_[k]));
      const Lanes curvature =
          hn::Max(hn::MulAdd(hn::Set(tag, -2), hn::Load(tag, row_i + k), both), hn::Set(tag, least_curvature));
      worst = hn::Max(worst, violation);
      gains.take(hn::Div(hn::Mul(violation, violation), curvature));
    }
    return {gains.place(), hn::GetLane(hn::MaxOfLanes(tag, worst))};
  }

  /// Raises βᵢ and lowers βⱼ by as much of `wanted` as their bounds allow, and returns that. A bound is met exactly.
  double move_weight(std::size_t i, std::size_t j, double wanted) {
    Variable& rising = variables_[i];
    Variable& falling = variables_[j];
    const double room_up = rising.limit_up() - rising.beta;
    const double room_down = falling.beta - falling.limit_down();
    const double step = std::min({wanted, room_up, room_down});
    assert(step >= 0);
    rising.beta = step == room_up ? rising.limit_up() : rising.beta + step;
    falling.beta = step == room_down ? falling.limit_down() : falling.beta - step;
    note_slopes(i);
    note_slopes(j);
    return step;
  }

  /// Carries a step to the scores, and returns the variable that then has the steepest slope upward.
  std::size_t move_scores(std::size_t i, std::size_t j, double step) {
    const double* const row_i = kernel_[i];
    const double* const row_j = kernel_[j];
    const double* const up = up_.data();
    double* const scores = f_.data();
    const std::size_t length = length_;
    ArgMax slopes;
    for (std::size_t k = 0; k < length; k += lanes) {
      const Lanes difference = hn::Sub(hn::Load(tag, row_i + k), hn::Load(tag, row_j + k));
      const Lanes f = hn::MulAdd(hn::Set(tag, step), difference, hn::Load(tag, scores + k));
      hn::Store(f, tag, scores + k);
      slopes.take(hn::Sub(hn::Load(tag, up + k), f));
    }
    return std::min(slopes.place(), variables_.size() - 1);
  }

  std::span<Variable> variables_;
  KernelRows& kernel_;
  std::size_t length_;  // of the arrays, in whole vectors
  Vector f_;
  Vector up_, down_;  // the slopes, but for −f
  Vector diagonal_;
};

void run_pair_steps(std::span<Variable> variables, std::span<const double> f, KernelRows& kernel) {
  PairSteps(variables, f, kernel).run();
}

}  // namespace
}  // namespace ssvm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ssvm {

HWY_EXPORT(run_pair_steps);

void take_pair_steps(std::span<Variable> variables, std::span<const double> f, KernelRows& kernel) {
  if (variables.size() > 1) HWY_DYNAMIC_DISPATCH(run_pair_steps)(variables, f, kernel);
}

}  // namespace ssvm
#endif
