// The proximal point method (Rockafellar, 1976) around dual coordinate ascent.
//
// Coordinate ascent is slow where the examples' terms in v = Σ α a mostly cancel, since each step must be short. So it
// runs on the problem with an extra κ/2 ‖w − z‖², which is better conditioned. There w = (v + κz)/(1 + κ), and the
// centre z is moved to w again and again. The α stay feasible for the original dual, so v alone gives the lower bound.
//
// The weight of a heavy column is penalised by some λ < 1 (scoring/heavy_columns.hpp). Its proximal term is larger by
// 1 − λ, so that the same step serves all weights. With an L1 term, v stands for v − u (scoring/l1.hpp).
#pragma once

#include <functional>

#include "data/dataset.hpp"
#include "scoring/heavy_columns.hpp"
#include "scoring/l1.hpp"
#include "support/archive.hpp"

namespace ssvm {

class KernelBlock;

/// Sums over constraints ξ ≥ b − w·a and their dual variables α.
struct Moments {
  void operator+=(const Moments& other);

  double gain = 0;             // the dual, apart from −½‖v‖²
  double block_norms = 0;      // Σᵢ ‖Σⱼ αᵢⱼ aᵢⱼ‖², over the examples i
  double squared_offsets = 0;  // Σ α b²
  double squared_normals = 0;  // Σ α ‖a‖²
  double norm_bound = 0;       // of Σ α a, as Space::norm_bound gives it
};

class ProximalPoint {
 public:
  /// Visits some examples, each of which moves w, and returns those that did.
  using Sweep = std::function<Subset(Subset, std::size_t pass)>;

  /// Sizes are as a Block gives them.
  ProximalPoint(std::size_t size, std::size_t own_size, const ScaledWeights& scaled, const Vector& thresholds,
                const Rows& rows, std::size_t examples);
  void serialize(Archive& archive) { archive(w, l1_, centre_, kappa_, recentres_every_pass_); }

  /// Makes the term stiffer along the common direction u of a kernel's rows, if they have one
  /// (scoring/kernels/pivot.hpp). It is then ½ (w − z)ᵀH(w − z), with I + H = (1 + κ)(I − θuuᵀ)⁻¹. The block must start
  /// where w does.
  void precondition(KernelBlock& block);

  double kappa() const { return kappa_; }
  Vector& centre() { return centre_; }
  /// A change in v moves w by this share of it.
  double step() const { return 1 / (1 + kappa_); }
  /// Puts the centre at `centre`, which holds w near it until the α have caught up from 0.
  void hold_at(const Vector& centre);
  /// Makes passes over fewer and fewer examples, until they come to so many visits. Gives the mean of their w.
  void ascend(Subset unsettled, double visits, const Sweep& sweep, Vector& average);
  /// Σ α a, as w and the centre give it.
  Vector v() const;
  /// The sum of its squared entries, with no vector made, as if no weight were scaled.
  double squared_norm_of_v() const;
  /// Corrects a dual that has been charged for that.
  void correct_for_scaled(LaggingDual& dual) const;
  /// After those passes, given the sums, ‖w‖², and whether either bound has got better.
  void end_round(const Moments& sums, double squared_norm, bool has_gained);
  /// Moves the centre to 0, or does so in one coordinate.
  void clear_centre();
  void clear_centre_at(std::size_t place);

  Vector w;

 private:
  void recentre(double new_kappa);
  /// factor · u·(x − y), for each column.
  std::vector<double> along_u(double factor, const Vector& x, const Vector* y) const;
  void add_along_u(std::span<const double> amounts, Vector& x) const;

  /// x += factor · (1 − λ) y, for the scaled weights.
  void add_on_scaled(double factor, const Vector& y, Vector& x) const;

  const ScaledWeights& scaled_;
  L1Duals l1_;
  Vector centre_;
  double visits_per_stream_;  // that cost as much as going through all of w
  double kappa_ = 0;
  bool recentres_every_pass_ = true;
  KernelBlock* block_ = nullptr;  // null unless there is a direction u
  double damping_ = 0;            // θ
};

/// What a visit to the mean example costs, in units of a row's entry.
double cost_of_visit(const Rows& rows, std::size_t examples);

}  // namespace ssvm
