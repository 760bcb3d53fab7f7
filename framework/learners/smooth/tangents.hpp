#pragma once

#include "learners/job.hpp"
#include "learners/newton/written.hpp"
#include "learners/objective/smooth_cost.hpp"
#include "learners/qp/proximal.hpp"
#include "scoring/example_sum.hpp"

namespace ssvm {

/// For each example, a plane b + g·θ that lies under its convex cost, as a function of its scores θ. Each begins as 0,
/// and stays a mean of that and of tangents. Examples are counted as in Job::examples.
class Tangents {
 public:
  Tangents(const Job& job, const Space& space, Referee& referee);
  void serialize(Archive& archive) { archive(planes_, slopes_); }

  /// Returns how far above its plane the example's cost lies at w, times C.
  double find_tangent(std::size_t i, const Vector& w);
  /// Of the change in v, were the plane replaced by that tangent. It must come before mix_in().
  double squared_length_of_change(std::size_t i);
  /// Moves the plane this share of the way to that tangent, and w by `step` times the change in v.
  void mix_in(std::size_t i, double share, double step, Vector& w);

  Moments moments() const;
  /// From the planes alone.
  double dual();

  /// Writes each example's tangent at w and its plane, as two constraints of which the second has all of its C.
  void write_out(const Vector& w, WrittenConstraints& heavy);
  /// With other shares for those.
  double dual_of(const Vector& w, const WrittenConstraints& heavy, const Vector& shares);

 private:
  struct Plane {
    double offset = 0;
    double squared_length = 0;  // of its gradient by w, as if the rows were orthogonal
  };

  std::size_t rows_of(ssvm_block block, std::size_t example) const;
  template <class Visit>
  void for_each_row(std::size_t i, const Visit& visit);
  ssvm_scores clear_tables(std::size_t example);
  void combine(std::size_t i, double of_plane, double of_tangent);
  double sum_tables(std::size_t example);
  void add_tables(double factor, Vector& w);

  const Job& job_;
  const Space& space_;
  Referee& referee_;
  std::unique_ptr<SmoothCost> cost_;
  std::array<std::size_t, 3> columns_;
  std::vector<Plane> planes_;
  Starts start_{0};  // of each example's slopes
  Vector slopes_;    // its tables one after another, with no padding

  double value_ = 0;                                 // the cost at its w
  double offset_ = 0;                                // of the latest tangent
  std::array<Vector, 3> tables_;                     // like the scores: its slopes less the plane's
  std::array<std::unique_ptr<ExampleSum>, 2> sums_;  // of those tables times the input and edge rows, if there are any
  SpaceScratch scratch_;
};

}  // namespace ssvm
