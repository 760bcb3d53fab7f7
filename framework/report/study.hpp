// The summary of a sweep over data sets: each rescaling and kernel at its own best settings.
#pragma once

#include "report/plain_table.hpp"
#include "report/resampling.hpp"
#include "sweep/selection.hpp"

namespace ssvm {

bool are_one_problem(const Candidate& margin, const Candidate& slack);

/// Slack against margin, with one kernel on one data set.
struct Match {
  enum class Outcome : std::uint8_t {
    slack_wins,
    tie,  // the interval holds 0, or the two are one problem
    margin_wins,
    too_few_examples,  // for an interval
    wide_gap           // a side stopped so far from its optimum that the difference may be the solver's
  };

  Outcome outcome(const MetricKind& metric) const;

  const Candidate* margin;
  const Candidate* slack;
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
  std::vector<Predictions> predictions_of(const Candidate& candidate, const std::string& split) const;
  /// Null unless both were measured on the same examples.
  const Match* match(const Contest& contest, const Candidate* margin, const Candidate* slack) const;
  const Match* match(const Row& row, const std::string& kernel) const;

  /// To be read, or with each figure whole in a column of its own.
  PlainTable table(bool is_for_reading) const;

 private:
  void add_rows(const Contest& contest);

  const Folder& folder_;
  std::vector<Contest> contests_;
  std::vector<Row> rows_;
  std::vector<std::string> kernels_;
  mutable std::map<std::pair<const Candidate*, const Candidate*>, Match> matches_;
};

/// Tells a contest from the others of its sweep.
std::string name_of(const Contest& contest);

/// The split that a summary shows: the test set, or else the one that chooses, or else the training set.
std::string reported_split(const Contest& contest);

/// A difference in a metric, with its sign; in points for an error rate.
std::string format_difference(const std::string& metric, double value);

}  // namespace ssvm
