#pragma once

#include "python/networks/batch.hpp"

namespace ssvm::python {

/// Takes one example at a time from the caller's layout to the host's, and its gradient back. Each thread needs its
/// own.
class ScoreTables {
 public:
  /// The example must outlive the calls that follow.
  void load(const GivenExample& example, const TagScheme* scheme);

  const ssvm_scores& scores() const { return scores_; }
  /// What has been taken off the score of every output.
  double offset() const { return offset_; }

  /// Tables like the scores.
  const ssvm_scores& zero_gradient();
  void write_gradient(const GivenTables& to) const;
  /// Writes a table like the unary scores.
  void write_rows(const Table& from, const Slice<double>& to) const;

 private:
  struct Buffers {
    Vector unary, pairs;
  };

  std::size_t pair_tables() const { return example_->shares_pairs() ? 1 : example_->edges.size(); }
  double* given_pairs(const Slice<double>& pairs, std::size_t table) const;
  ssvm_scores zeros(Buffers& buffers) const;
  /// For scores of which each output takes so many. Returns whether none is NaN or +∞.
  bool add_levelled(std::span<const double> from, double* to, std::size_t uses = 1);
  void load_unary();
  void load_ends();
  void load_pairs();
  void add_barriers(const TagScheme& scheme);

  const GivenExample* example_ = nullptr;
  Buffers of_scores_, of_gradient_;
  ssvm_scores scores_{}, gradient_{};
  double offset_ = 0;
};

}  // namespace ssvm::python
