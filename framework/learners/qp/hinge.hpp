// For the solvers that need no oracle, since an example's loss is a sum of hinges of single scores.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "host/scored_example.hpp"
#include "learners/objective/surrogate.hpp"
#include "scoring/weights.hpp"

namespace ssvm {

/// Stands in for no curvature at all, and so sends a step to its bound.
inline constexpr double least_curvature = 1e-100;

/// A score's loss, times C, is high · (floor − score)₊ − low · (score − ceiling)₊. Its dual variable β lies between low
/// and high. Under the squared penalty a bound that is not 0 is infinite, the dual loses ridge · β²/2, and the loss is
/// the square of the distance over 2 · ridge.
struct Hinge {
  bool operator==(const Hinge&) const = default;
  /// The same slack under the squared penalty, given the C that this one has.
  Hinge squared(double c) const;
  double cost(double score) const {
    const double under = std::max(floor - score, 0.0);
    const double over = std::max(score - ceiling, 0.0);
    if (ridge == 0) return high * under - low * over;
    return ((high > 0 ? under * under : 0) + (low < 0 ? over * over : 0)) / (2 * ridge);
  }
  /// The loss is a C times a slack or its square, where the slack has these slopes in β's two directions.
  double unit_cost() const { return ridge == 0 ? std::max(high, -low) : 1 / (2 * ridge); }
  std::pair<double, double> slopes() const {
    if (ridge == 0) return {low / unit_cost(), high / unit_cost()};
    return {low < 0 ? -1 : 0, high > 0 ? 1 : 0};
  }
  /// Whether a score plus an intercept is on a kink, but for rounding.
  bool is_at_kink(double score, double intercept) const;
  double gain(double beta) const { return beta * ((beta > 0 ? floor : ceiling) - ridge * beta / 2); }

  double low = 0, high = 0, floor = 0, ceiling = 0;
  double ridge = 0;
};

/// That of the selected example, whose features have SSVM_FREE_INTERCEPT.
Hinge only_hinge(ScoredExample& example, double c);
/// One for each score of the selected example, where each has its own.
void fill_hinges(ScoredExample& example, const Surrogate& surrogate, double c, std::span<Hinge> hinges);

/// The weights of one column, with a free intercept.
Weights with_intercept(Weights weights, double intercept);

/// Finds the intercept of the least total cost, which under the linear penalty is a weighted quantile of the
/// hinges' kinks.
class InterceptSearch {
 public:
  explicit InterceptSearch(std::size_t hinges) { kinks_.reserve(hinges); }

  void add(const Hinge& hinge, double score);
  /// The middle, if several are best.
  double best();

 private:
  struct Kink {
    double place, slope_change;
  };

  double best_of_squares() const;
  template <class Test>
  static std::span<Kink> move_to_front(std::span<Kink> kinks, const Test& test);
  double middle_of_best(double first, std::span<const Kink> after) const;

  std::vector<Kink> kinks_;
  std::vector<Kink> squared_floors_, squared_ceilings_;  // whose slope_change is a curvature
  bool has_ceiling_ = false;
  double descent_ = 0;  // how fast the cost falls, left of all the kinks
};

/// Shrinks the β of the heavier sign until all sum to 0, as a free intercept demands.
class Balance {
 public:
  void add(double beta) { (beta > 0 ? rise_ : fall_) += std::abs(beta); }
  double shrunk(double beta) const {
    return beta == 0 ? 0 : beta * std::min(rise_, fall_) / (beta > 0 ? rise_ : fall_);
  }

 private:
  double rise_ = 0, fall_ = 0;
};

/// A hinge with its dual variable.
struct Variable : Hinge {
  /// The dual's slope for a small step up or down, given f(x); infinite where a bound is in the way.
  double slope_up(double f) const { return (beta < 0 ? ceiling : beta < high ? floor : -HUGE_VAL) - f - ridge * beta; }
  double slope_down(double f) const { return (beta > 0 ? floor : beta > low ? ceiling : HUGE_VAL) - f - ridge * beta; }
  double limit_up() const { return beta < 0 ? 0 : high; }
  double limit_down() const { return beta > 0 ? 0 : low; }

  double beta = 0;
  double length = 0;  // of the example's row
};

/// Both objectives of a machine with one score for each example and a free intercept.
struct HingeObjectives {
  /// `f` are the scores without the intercept.
  HingeObjectives(std::span<const Variable> variables, std::span<const double> f, double half_squared_norm);

  double primal, dual;
  double squared_norm;     // of w
  double intercept;        // the best one
  double norm_bound = 0;   // of w
  double block_norms = 0;  // Σ ‖β x‖²
  double cancelled = 0;    // the rounding of the dual, apart from that of ‖w‖²
};

}  // namespace ssvm
