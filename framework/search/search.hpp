// The one way from potentials to outputs, for the learners, the checker and prediction.
#pragma once

#include "search/count_search.hpp"
#include "search/near_misses.hpp"
#include "search/slack_search.hpp"

namespace ssvm {

/// An output, known by its loss and by how far it violates its constraint. The default is the truth.
struct Violator {
  double loss = 0;
  double violation = 0;
};

struct Separation : Violator {
  bool is_new = false;  // it beats the incumbent, and Search::output() holds it
  double bound = 0;     // on every output's violation; infinite if the oracle gives none
};

/// Searches one example at a time, by whichever method the plugins allow. Each thread needs its own.
class Search : private SlackSearch::Probe {
 public:
  explicit Search(const Problem& problem) : example_(problem) {}

  /// Load it before a search.
  ScoredExample& example() { return example_; }
  /// What the last search found.
  const States& output() const { return output_; }
  Oracle& oracle() { return oracle_; }
  std::uint64_t oracle_calls() const { return oracle_.calls(); }

  /// Finds the allowed output of the highest score. Returns the oracle's upper bound on that, if it gives one.
  double best(std::span<const Restriction> restrictions = {}, Bonus bonus = {});
  /// Likewise, where there may be none.
  bool best_if_any(std::span<const Restriction> restrictions = {}, Bonus bonus = {});

  /// The better of the incumbent and the most violated output. On a large example, the host's search may end with its
  /// bound a share of `leeway` above what it has found. The truth's score is taken to be lower by `handicap`.
  Separation most_violated(Violator incumbent = {}, double leeway = 0, double handicap = 0);
  /// The constraint of a new violator.
  void constraint(const Separation& found, Constraint& result);
  /// Passes on further constraints that beat the incumbent, and that cost no more searches.
  void runners_up(const ConstraintSink& take);
  /// Likewise those near the truth.
  void near_misses(const ConstraintSink& take);

 private:
  [[noreturn]] void fail_here(const PluginError& error) const;
  Method method_here() const;
  Separation search_once(Violator incumbent);
  Separation search_slack(Violator incumbent);
  Separation search_counts(Violator incumbent);
  Restriction telling_apart(ConstOutput left, ConstOutput right) const override;
  bool is_hurried() const override { return example_.problem().hurry.is_requested(); }
  double probe(double lambda, std::span<const Restriction> restrictions, const SlackSearch::Point* known,
               SlackSearch::Candidate& found) override;
  /// An upper bound on a search's maximum, given the value that it found and the bound that it claims.
  /// `size` is that of the numbers behind them.
  double trusted_bound(double found, double claimed, double known, double size) const;
  double size_of(Violator violator) const;

  ScoredExample example_;
  Oracle oracle_;
  SlackSearch slack_search_;
  CountSearch count_search_;
  NearMisses near_misses_;
  States output_;
  std::vector<States> runners_up_;  // met by the slack search, and violated by more than floor_
  Constraint runner_up_;
  Method method_;  // for this example
  double leeway_ = 0;
  double truth_score_ = 0;
  double loss_offset_ = 0;  // Δ less the sum of the output's entries in losses_
  double floor_ = 0;        // a violation above this clearly beats the incumbent
  ssvm_table losses_{};
};

}  // namespace ssvm
