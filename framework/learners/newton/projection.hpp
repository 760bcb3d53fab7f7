// The dual weights of the augmented Lagrangian, as shares of their group's C. Each is p = max(t − level, 0), for
// t = α + σu. Under the linear penalty that is the projection of t on Σ p ≤ 1. Under the squared one the dual has
// −(Σ p)²/4, and the level is σ Σ p / 2.
#pragma once

#include "learners/newton/constraints.hpp"
#include "support/archive.hpp"

namespace ssvm {

/// Sums over groups, at some w and its p.
struct GroupSums {
  void operator+=(const GroupSums& other);

  double risk = 0;             // Σ C · slack
  double gain = 0;             // the dual, apart from −½‖v‖²
  double complementarity = 0;  // Σ C (slack − p·u)
  double size_of_gains = 0;    // Σ C p |b|
  double norm_bound = 0;       // of v
  double block_norms = 0;      // of the squared norms of the groups' terms in v
  double mass = 0;             // Σ C p
  double squares = 0;          // Σ C ‖p‖² / σ
  double movement = 0;         // Σ C ‖p − α‖² / σ
};

/// Within a group, ∂p/∂t is taken to be diag(d) − centring · ddᵀ. That is exact if d is 1 for the active constraints
/// and 0 for the others.
struct Jacobians {
  void serialize(Archive& archive) { archive(d, centring, stiffness); }

  Vector d;                    // by constraint
  Vector centring, stiffness;  // by group; the latter is σC, or 0 where p does not change with t
};

class Projection {
 public:
  Projection(const Constraints& constraints, bool is_squared) : constraints(constraints), is_squared(is_squared) {}
  void serialize(Archive& archive) { archive(sigmas, alpha, u, p, jacobians, room); }

  // These work on the panels [first, last). A step of length 1 takes `margins` off the violations.

  /// Takes a step, and finds p and its Jacobians there. The constraints that have become inactive keep this share of
  /// their d. `margins` then holds each C·p.
  GroupSums move(std::size_t first, std::size_t last, double length, double memory, double* margins);
  /// Of the smoothed slacks, so far along the step.
  double slope(std::size_t first, std::size_t last, double length, const double* margins) const;

  const Constraints& constraints;
  bool is_squared;
  Vector sigmas;       // by group
  Vector alpha, u, p;  // by constraint
  Jacobians jacobians;
  Vector room;  // by group: like a d for ξ ≥ 0
};

/// Multiplies the margins of some panels, which start at the first of those, by the stiffness and the Jacobian.
void apply(const Jacobians& jacobians, const Normals& normals, std::size_t first, std::size_t last, double* margins);

}  // namespace ssvm
