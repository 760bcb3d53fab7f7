#pragma once

#include "learners/objective/surrogate.hpp"
#include "scoring/space.hpp"

namespace ssvm {

/// ½‖w‖² over all the weights but a free intercept, plus l1 · ‖w‖₁ over all but any intercept. It works in whatever
/// coordinates the space has.
class Regulariser {
 public:
  Regulariser(std::optional<Intercept> intercept, double l1)
      : is_intercept_free_(intercept == Intercept::free), l1_(l1) {}

  double value(const Space& space, const Vector& w) const { return of_multiples(space, w)(1); }
  /// The value at each multiple of w.
  struct OfMultiples {
    double operator()(double factor) const { return factor * (factor * quadratic + l1); }

    double quadratic, l1;
  };
  OfMultiples of_multiples(const Space& space, const Vector& w) const;
  /// The maximum over w of v·w less the value, which is what v costs the dual. A free intercept's part of v counts as
  /// 0.
  double conjugate(const Space& space, const Vector& v) const;
  /// The same without the L1 term. For a subgradient of the objective, it bounds the distance from the optimum.
  double quadratic_conjugate(const Space& space, const Vector& v) const;
  /// Where the weights that it leaves alone lie in w.
  IdRange free_places(const Space& space) const { return is_intercept_free_ ? space.intercept_places() : IdRange(); }
  /// The factor of each weight's square in a linear model.
  Vector penalties(const Space& space) const;
  /// That of the quadratic term.
  void add_gradient(const Space& space, const Vector& w, Vector& gradient) const;
  /// The value for weights that will be saved. A kernel model needs the scores of its own rows for that.
  Cost bound(const Weights& weights, const Matrix& input_scores, const ScoreErrors& errors) const;

 private:
  double sum_of_penalised_squares(const Space& space, const Vector& x) const;

  bool is_intercept_free_;
  double l1_;
};

}  // namespace ssvm
