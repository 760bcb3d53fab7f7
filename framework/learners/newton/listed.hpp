#pragma once

#include "learners/job.hpp"
#include "learners/newton/row_normals.hpp"

namespace ssvm {

/// All the constraints of a job whose examples are single rows, so that no oracle is needed. An example is one group if
/// it picks a class, and otherwise has a group for the hinge of each score.
class ListedConstraints : public Constraints {
 public:
  explicit ListedConstraints(const Job& job);
  ListedConstraints(const ListedConstraints&) = delete;
  ListedConstraints& operator=(const ListedConstraints&) = delete;

  /// How much each constraint's margin gains by a rise of its score, or of the true class's.
  const Vector& slopes() const { return rows_->slopes; }
  Vector vector_of(const Weights& weights);
  Weights weights(const Vector& w) const;

 private:
  void list_rivals(const Job& job);
  void list_hinges(const Job& job);
  void take_groups(const Job& job, const std::vector<RowNormals::Group>& groups, bool has_rivals, std::size_t size);
  void set(std::size_t group, std::size_t member, double offset, double slope);

  std::size_t columns_;
  LinearBlock block_;
  std::unique_ptr<RowNormals> rows_;
};

}  // namespace ssvm
