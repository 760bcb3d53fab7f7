#pragma once

#include "learners/n_slack/working_set.hpp"
#include "learners/newton/written.hpp"
#include "learners/referee.hpp"
#include "support/parallel.hpp"

namespace ssvm {

/// The working sets of all a job's examples, and the passes of the oracle that fill them.
class Cuts {
 public:
  enum class Purpose : std::uint8_t {
    measure,
    cut,
    recombine,  // add only a constraint whose input scores the working set has already
  };

  Cuts(const Job& job, Space& space, Referee& referee);
  void serialize(Archive& archive) { archive(sets_, leeway_); }

  WorkingSet& operator[](std::size_t example) { return sets_[example]; }

  /// A search need not be much more exact than the model, whose relative gap this is.
  void suit_searches_to(double gap);
  /// A whole pass of the oracle, on all cores.
  Estimate evaluate(const Vector& point, Purpose purpose);
  void separate(const Vector& point, ExampleList batch, Purpose purpose);
  /// Among the example's working set, given the point's scores.
  Violator most_violated(const Vector& point, std::size_t e, const ssvm_scores& scores);
  /// A line search along w, on the known constraints. Where the data are nearly separable, most of the gap is margins
  /// that fall just short, and a slightly longer w meets them all. Returns what that takes off the objective.
  double lengthen(Vector& point, double gap);
  /// What becomes of the constraints that have for a while had no weight.
  enum class Idle : std::uint8_t { drop, keep };
  /// Sums the constraints, and tells the referee what rounding to expect at the point.
  Moments end_round(const Vector& point, Idle idle);
  std::size_t count() const;
  /// Computes v = Σ α a from scratch, and returns the dual.
  double sum_up(Vector& v);

  /// Writes a group for each working set that is not empty. The offsets are the violations at the point.
  void write_out(const Vector& point, WrittenConstraints& written);
  /// Takes each α as a share of its example's C, in the order of those.
  void adopt(const WrittenConstraints& written, const Vector& shares);
  /// The dual objective of such shares.
  double dual_of(const WrittenConstraints& written, const Vector& shares);

 private:
  template <class Visit>
  void for_each_group(const WrittenConstraints& written, const Vector& shares, const Visit& visit);
  struct Worker {
    Constraint constraint;
    WorkingSet::Scratch scratch;
  };

  void separate_one(const Vector& point, std::size_t e, Purpose purpose, Separator& separator);
  template <class Sum, class Add>
  std::vector<Sum> sums_by_piece(const Add& add);

  const Job& job_;
  Space& space_;
  Referee& referee_;
  std::vector<WorkingSet> sets_;  // by example
  std::vector<Estimate> slacks_;  // by example, at the latest search
  Separators separators_;
  PerThread<Worker> workers_;
  double leeway_ = 0;
};

}  // namespace ssvm
