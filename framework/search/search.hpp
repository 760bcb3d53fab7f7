
#pragma once

#include "search/count_search.hpp"
#include "search/near_misses.hpp"
#include "search/separator.hpp"
#include "search/slack_search.hpp"

namespace ssvm {

/// The one way from potentials to outputs, for the learners, the checker and prediction. It searches one example at a
/// time, by whichever method the plugins allow. Each thread needs its own.
class Search final : public Separator, private SlackSearch::Probe {
 public:
  explicit Search(const Problem& problem) : example_(problem) {}

  void load(std::size_t example, const ssvm_scores& scores) override { example_.load(example, scores); }
  ScoredExample& example() { return example_; }
  /// What the last search found.
  const States& output() const { return output_; }
  Oracle& oracle() { return oracle_; }
  std::uint64_t oracle_calls() const override { return oracle_.calls(); }

  /// Finds the allowed output of the highest score. Returns the oracle's upper bound on that, if it gives one.
  double best(std::span<const Restriction> restrictions = {}, Bonus bonus = {});
  /// Likewise, where there may be none.
  bool best_if_any(std::span<const Restriction> restrictions = {}, Bonus bonus = {});

  Separation most_violated(Violator incumbent, double leeway, double score_error) override;
  void constraint(const Separation& found, Constraint& result) override;
  void runners_up(const ConstraintSink& take) override;
  void near_misses(const ConstraintSink& take) override;
  bool find_mistake(Constraint& result) override;
  std::span<const ssvm_term> true_terms() override { return example_.terms(example_.task().truth); }
  /// It takes a search for each part.
  bool is_clear_of_margin(double to_spare) override;

 private:
  [[noreturn]] void fail_here(const PluginError& error) const;
  Method method_here() const;
  Separation search_by_method(const Incumbent& incumbent);
  Separation search_once(const Incumbent& incumbent);
  [[noreturn]] void fail_on_overflow(const Separation& found);
  Separation search_slack(Violator incumbent);
  Separation search_counts(Violator incumbent);
  Restriction telling_apart(ConstOutput left, ConstOutput right) const override;
  std::vector<Restriction> differences(ConstOutput left, ConstOutput right) const override;
  bool is_hurried() const override { return example_.problem().hurry.is_requested(); }
  double probe(double lambda, std::span<const Restriction> restrictions, const SlackSearch::Point* known,
               SlackSearch::Candidate& found) override;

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
