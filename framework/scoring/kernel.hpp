#pragma once

#include <cstdint>

namespace ssvm {

/// A function of x·x', ‖x‖² and ‖x'‖².
struct Kernel {
  enum class Kind : std::uint8_t {
    linear,
    rbf,                // exp(−γ‖x − x'‖²)
    polynomial,         // (γ x·x' + coef0)^degree
    precomputed,        // x lists its own kernel values, so a support vector is the unit vector that picks one
    negative_distance,  // −‖x − x'‖, for the learners that compare distances
  };

  /// Turns the dot products of one row with `count` others into kernel values, in place.
  /// `count` is a multiple of SSVM_LANES.
  void apply(double squared_norm, const double* squared_norms, double* dots, std::size_t count) const;

  Kind kind = Kind::linear;
  double gamma = 1;
  double coef0 = 0;
  unsigned degree = 1;
  double offset = 0;  // added to every value: 1 stands for a regularized intercept
};

}  // namespace ssvm
