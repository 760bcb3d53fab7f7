#pragma once

#include "learners/newton/constraints.hpp"

namespace ssvm {

/// Some constraints with a proximal term κ/2 ‖w − z‖². The regulariser is then ½ Σ (λ + κ)(w − c)² plus a constant,
/// where c = κz/(λ + κ). So that is the same kind of problem in the variables w − c.
class ProximalProblem : public Constraints {
 public:
  ProximalProblem(const Constraints& plain, double kappa, const Vector& centre)
      : Constraints(plain), shift_(centre.size()) {
    for (std::size_t k = 0; k < centre.size(); ++k) {
      penalties[k] += kappa;
      shift_[k] = kappa / penalties[k] * centre[k];
      constant_ += plain.penalties[k] * shift_[k] * centre[k] / 2;
    }
    if (!zeros.empty()) axpby(-1, shift_, 1, zeros);
    plain.multiply(shift_, offsets);
    axpby(1, plain.offsets, -1, offsets);
  }

  Vector variables_of(Vector w) const {
    axpby(-1, shift_, 1, w);
    return w;
  }
  Vector weights_of(Vector variables) const {
    axpby(1, shift_, 1, variables);
    return variables;
  }
  double constant() const { return constant_; }

 private:
  Vector shift_;  // c
  double constant_ = 0;
};

}  // namespace ssvm
