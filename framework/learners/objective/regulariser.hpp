#pragma once

#include "learners/objective/surrogate.hpp"
#include "scoring/space.hpp"

namespace ssvm {

enum class Intercept : std::uint8_t { regularized, none, free };

/// ½‖w‖², over all the weights but a free intercept.
class Regulariser {
 public:
  explicit Regulariser(std::optional<Intercept> intercept) : is_intercept_free_(intercept == Intercept::free) {}

  double value(const Space& space, const Vector& w) const;
  /// The maximum over w of v·w less the value, which is what v costs the dual. A free intercept's part of v counts as
  /// 0.
  double conjugate(const Space& space, const Vector& v) const { return value(space, v); }
  /// Where the weights that it leaves alone lie in w.
  IdRange free_places(const Space& space) const { return is_intercept_free_ ? space.intercept_places() : IdRange(); }
  void add_gradient(const Space& space, const Vector& w, Vector& gradient) const;
  /// The value for weights that will be saved. A kernel model needs the scores of its own rows for that.
  Cost bound(const Weights& weights, const Matrix& input_scores, const ScoreErrors& errors) const;

 private:
  bool is_intercept_free_;
};

}  // namespace ssvm
