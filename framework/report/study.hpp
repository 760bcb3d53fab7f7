// The summary of a sweep over data sets: each rescaling and kernel at its own best settings.
#pragma once

#include "report/plain_table.hpp"
#include "report/resampling.hpp"
#include "sweep/selection.hpp"

namespace ssvm {

bool are_one_problem(const Candidate& margin, const Candidate& slack);

/// Two systems on one data set, such as slack against margin rescaling with one kernel.
struct Match {
  enum class Outcome : std::uint8_t {
    rival_wins,
    tie,  // the difference is not significant, or the two are one problem
    baseline_wins,
    too_few_examples,  // for an interval
    wide_gap           // a side stopped so far from its optimum that the difference may be the solver's
  };

  Outcome outcome(const MetricKind& metric) const;

  const Candidate* baseline;
  const Candidate* rival;
  std::string split;  // test, if there is one
  PairedDifference paired;
};

/// It points into the results.
class Study {
 public:
  /// A kernel, and a rescaling or else a learner that has none.
  using Column = std::pair<std::string, std::string>;

  struct Row {
    const Contest* contest;
    std::string name;
    std::map<Column, const Candidate*> best = {};
  };

  Study(const Results& results, const Folder& folder);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;

  const std::vector<Contest>& contests() const { return contests_; }
  const std::vector<Row>& rows() const { return rows_; }
  const std::vector<std::string>& kernels() const { return kernels_; }

  /// Of each run and, for cv, of each repeat.
  Runs runs_of(const Candidate& candidate, const std::string& split) const;
  /// Null unless both were measured on the same examples.
  const Match* match(const Contest& contest, const Candidate* baseline, const Candidate* rival) const;
  /// Slack against margin. Its p is corrected for all such matches of the study.
  const Match* match(const Row& row, const std::string& kernel) const;
  /// Each other kind of trial against the contest's best, with p corrected for all such matches of the study. Empty
  /// where that would only be slack against margin again.
  const std::vector<Match>& against_best(const Contest& contest) const { return against_best_.at(&contest); }

  /// To be read, or with each figure whole in a column of its own.
  PlainTable table(bool is_for_reading) const;

 private:
  void add_rows(const Contest& contest);
  std::optional<Match> play(const Contest& contest, const Candidate* baseline, const Candidate* rival) const;
  void match_rescalings();
  void match_with_best();

  const Folder& folder_;
  std::vector<Contest> contests_;
  std::vector<Row> rows_;
  std::vector<std::string> kernels_;
  mutable std::map<std::pair<const Candidate*, const Candidate*>, Match> matches_;
  std::map<const Contest*, std::vector<Match>> against_best_;
};

/// The best of each kind. Where nothing can choose, those that are alone of their kind.
std::vector<const Candidate*> contenders(const Contest& contest);

/// Tells a contest from the others of its sweep.
std::string name_of(const Contest& contest);

/// The split that a summary shows: the test set, or else the one that chooses, or else the training set.
std::string reported_split(const Contest& contest);

/// A difference in a metric, with its sign; in points for an error rate.
std::string format_difference(const std::string& metric, double value);

}  // namespace ssvm
