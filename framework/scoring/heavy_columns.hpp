// A raw column, such as a length or a year, may outweigh all the lighter ones together. Steps that are safe along it
// are then far too short for the rest. So solvers work in other coordinates: the few heavy columns are rotated until
// they are uncorrelated, and each is then scaled by some s < 1. The problem stays the same, since the weight of such a
// column is penalised by s² w²/2 in place of w²/2. Where there are too many to rotate, the sparsest are only scaled.
#pragma once

#include <optional>

#include "data/dataset.hpp"
#include "scoring/vector.hpp"

namespace ssvm {

enum class Intercept : std::uint8_t { regularized, none, free };

/// A place in w, and the factor of its square in the regulariser.
struct ScaledWeight {
  std::size_t place;
  double penalty;
};
using ScaledWeights = std::vector<ScaledWeight>;

/// What those add to the sum of squared entries, to make it the squared norm of the model w, or that of a sum v of
/// rows.
double correction_of_norm(const ScaledWeights& scaled, const Vector& w);
double correction_of_dual_norm(const ScaledWeights& scaled, const Vector& v);

/// The dual charges a weight with the penalty λ for v²/2λ. For any w, that is v·w − λw²/2, plus a lag of (v − λw)²/2λ.
struct LaggingDual {
  /// Corrects the charge for a scaled weight, of which counted²/2 has been taken off so far.
  void correct(double counted, double v, double w, double penalty) {
    hoped += counted * counted / 2 - (v - penalty * w / 2) * w;
    lag += (v - penalty * w) * (v - penalty * w) / (2 * penalty);
  }
  double value() const { return hoped - lag; }

  double hoped = 0;  // the dual without the lag
  double lag = 0;
};

/// An L1 term needs each weight to stay that of one column.
enum class Axes : std::uint8_t { rotated, kept };

class HeavyColumns {
 public:
  /// Empty if there are none. A regularised intercept joins them, and beside a free one they are centred.
  static std::optional<HeavyColumns> of(const Rows& rows, Intercept intercept, Axes axes);
  static bool exist(const Rows& rows, Intercept intercept);

  /// The light columns, and then the scaled ones.
  const Rows& rows() const { return rows_; }
  std::span<const double> scales() const { return scales_; }
  /// For axes that are kept: turns a factor on each old column's weight into one on each new one's.
  std::vector<double> in_new_order(std::span<const double> sizes) const;
  /// These take and give a row of weights for each column, and then one for any intercept.
  Vector to_scaled(std::span<const double> plain, std::size_t stride) const;
  Vector to_plain(std::span<const double> scaled, std::size_t stride) const;

 private:
  HeavyColumns() = default;
  void read_heavy_part(RowView row, std::span<double> part) const;
  void choose_directions(const Rows& rows, double mean_square, Axes kind);
  void choose_scales_of_sparse(const Rows& rows, double mean_square);
  double scale_at(std::size_t place) const { return place < light_count_ ? 1 : scales_[place - light_count_]; }
  void transform(const Rows& rows);

  Intercept intercept_ = Intercept::none;
  std::size_t width_ = 0;
  // The old columns in their new order. The width stands for the intercept.
  Subset unmixed_;  // the light ones, and then the heavy ones that are only scaled
  Subset heavy_;
  std::size_t light_count_ = 0;
  std::vector<std::uint32_t> places_;  // of each old column
  std::vector<double> means_;          // that are taken off the heavy ones
  Matrix directions_;                  // orthonormal rows
  std::vector<double> scales_;
  Rows rows_;
};

}  // namespace ssvm
