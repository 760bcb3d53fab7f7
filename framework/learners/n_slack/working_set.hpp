#pragma once

#include <cmath>
#include <vector>

#include "learners/qp/proximal.hpp"
#include "scoring/space.hpp"
#include "search/separator.hpp"
#include "support/archive.hpp"

namespace ssvm {

/// One example's constraints (aⱼ, bⱼ), their dual variables αⱼ and their Gram matrix. The aⱼ are kept
/// as terms over the few score entries that they touch, never as vectors.
class WorkingSet {
 public:
  /// One thread's buffers.
  struct Scratch {
    SpaceScratch space;
    std::vector<double> scores, amounts, gradient, before;
    Constraint flat;
    std::vector<Entry> merged;
    std::vector<std::uint32_t> moved_to;
  };

  struct Move {
    double step;       // w moves by step · Σ Δα a
    double threshold;  // a move must raise the dual by more
  };

  WorkingSet() = default;
  /// The example's slack costs c·ξ, or c·ξ² if `is_squared`.
  WorkingSet(double c, bool is_squared) : ridge_(is_squared ? 1 / (2 * c) : 0), spare_(is_squared ? HUGE_VAL : c) {}

  void serialize(Archive& archive) { archive(entries_, members_, terms_, gram_, ridge_, spare_); }
  bool empty() const { return members_.empty(); }
  std::size_t size() const { return members_.size(); }
  Entries entries() const { return entries_; }
  void prefetch_arrays() const;

  double offset(std::size_t j) const { return members_[j].offset; }
  double alpha(std::size_t j) const { return members_[j].alpha; }
  double norm_bound(std::size_t j) const { return members_[j].norm_bound; }
  /// w·a of a member, given the scores of entries().
  double apply(std::size_t j, const double* scores) const;
  /// Adds a multiple of its a to amounts of entries().
  void spread(std::size_t j, double amount, std::vector<double>& amounts) const;

  /// The most violated member, given the scores of entries().
  Violator most_violated(const double* scores) const;
  /// Raises each slack to every member's violation at its factor times that w.
  void raise_to_violations(const double* scores, std::span<const double> factors, std::span<double> slacks) const;

  void add(const Constraint& constraint, const Space& space, std::size_t example, Scratch& scratch);

  /// Finds a step on this example's α, given the scores of entries() in scratch.scores, and returns what it
  /// adds to the dual. Only above the threshold is it taken; then scratch.amounts holds the move of w.
  double improve(Move move, Scratch& scratch);

  /// Gives each constraint the new truth, and keeps its α. Σ α a then falls by the returned multiple of the difference.
  double move_truth(Constraint difference, ssvm_rescaling rescaling, const Space& space, std::size_t example,
                    Scratch& scratch);

  /// Takes each member's α, given the example's C.
  void adopt(std::span<const double> alpha, double c);
  /// Sets `amounts` to Σ α a over entries().
  void weighted_sum(std::vector<double>& amounts) const;
  /// Drops the members that have for a while had no weight.
  void end_round(Scratch& scratch);
  Moments moments() const;

 private:
  struct Member {
    double offset;
    double norm_bound;
    double alpha = 0;
    std::uint32_t terms_end;
    std::uint32_t idle_rounds = 0;
  };
  struct LocalTerm {
    std::uint32_t entry;  // in entries_
    double coefficient;
  };

  std::span<const LocalTerm> terms_of(std::size_t j) const;
  double gram(std::size_t j, std::size_t k) const {
    return j >= k ? gram_[j * (j + 1) / 2 + k] : gram_[k * (k + 1) / 2 + j];
  }
  double ascend(double step, std::vector<double>& gradient);
  void merge_entries(const Constraint& constraint, Scratch& scratch);
  void drop_idle_members();
  void drop_unused_entries(Scratch& scratch);

  std::vector<Entry> entries_;
  std::vector<Member> members_;
  std::vector<LocalTerm> terms_;
  std::vector<double> gram_;  // the lower triangle, by rows
  double ridge_ = 0;          // the curvature that the squared penalty adds
  double spare_ = 0;          // C − Σα, the weight of ξ ≥ 0; endless under the squared penalty
};

}  // namespace ssvm
