#pragma once

#include "learners/newton/constraints.hpp"
#include "scoring/linear_blocks.hpp"

namespace ssvm {

/// Normals that are multiples of single rows. Where an example picks a class, its group has a constraint for each class
/// c, whose margin is a slope times the truth's score less that of c. Otherwise a group is the hinge of one score, and
/// a margin is a slope times that score.
class RowNormals final : public Normals {
 public:
  struct Group {
    std::uint32_t example;
    std::uint32_t column;  // of the true class, or of the hinge's score
  };

  /// The block has so many columns, and must outlive them. Each group has `size` constraints, whose slopes are 0.
  RowNormals(const LinearBlock& block, std::size_t columns, bool has_rivals, std::vector<Group> groups,
             std::size_t size);

  void multiply(const Vector& w, std::size_t first, std::size_t last, double* margins) const override;
  void add(std::size_t first, std::size_t last, const double* factors, Vector& v) const override;
  void add_curvature(std::size_t group, const double* d, double weight, double centring,
                     BlockHessian::Sums& sums) const override;
  std::unique_ptr<Normals> only(const Subset& groups) const override;

  /// In multiplications.
  double work_of_panel() const;

  Vector slopes;  // by constraint

 private:
  std::size_t scores_of_group() const { return has_rivals_ ? columns_ : 1; }
  simd::Panels dense_panels(std::size_t first, std::size_t last) const;
  simd::Leads leads(std::size_t first, std::size_t last) const;
  void score(const Vector& w, std::size_t first, std::size_t last, double* scores) const;
  void add_rows(std::size_t first, std::size_t last, const double* amounts, Vector& v) const;

  const LinearBlock& block_;
  std::size_t columns_;
  bool has_rivals_;
  std::vector<Group> groups_;
  Vector truths_;  // by group, where there are rivals
  std::size_t size_;
  std::size_t entries_;  // of a dense row, with the intercept's
  Vector dense_;         // a copy of the groups' rows in panels, where that is faster
};

}  // namespace ssvm
