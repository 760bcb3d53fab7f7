#pragma once

#include <cstdint>
#include <span>

#include "data/rows.hpp"

namespace ssvm {

/// A function of x·x', or of ‖x − x'‖.
struct Kernel {
  enum class Kind : std::uint8_t {
    linear,
    rbf,                // exp(−γ‖x − x'‖²)
    polynomial,         // (γ x·x' + coef0)^degree
    precomputed,        // x lists its own kernel values, so a support vector is the unit vector that picks one
    negative_distance,  // −‖x − x'‖, for the learners that compare distances
  };

  bool is_radial() const { return kind == Kind::rbf || kind == Kind::negative_distance; }

  /// Turns the dot products of `row` with `others` into kernel values, in place. Norms are squared. `dots` and
  /// `other_norms` may run on past the others, and their length is a multiple of SSVM_LANES.
  void apply(RowView row, double norm, std::span<const RowView> others, const double* other_norms,
             std::span<double> dots) const;

  /// K(a, b), where a is the support vector.
  double operator()(RowView a, RowView b) const;

  bool operator==(const Kernel&) const = default;

  Kind kind = Kind::linear;
  double gamma = 1;
  double coef0 = 0;
  unsigned degree = 1;
  double offset = 0;  // added to every value: 1 stands for a regularized intercept
};

/// One coefficient of a kernel expansion.
struct Coefficient {
  std::uint32_t row, column;
  double value;
};

}  // namespace ssvm
