#pragma once

#include <set>

#include "report/study.hpp"
#include "store/figures.hpp"

namespace ssvm {

inline const std::string c_key = "objective.c";

/// The charts of a study, each with a name for its files. One kind of trial has one colour in all of them. A list is
/// empty where its chart does not apply.
class Charts {
 public:
  /// `taken` are the names of other figures.
  explicit Charts(const Study& study, std::set<std::string> taken = {});

  /// Slack against margin on each data set, relative to margin, with the 95% intervals.
  std::vector<Figure> differences();
  /// The best trial of each kind, with its 95% interval.
  std::vector<Figure> systems(const Contest& contest);
  /// The metric against C on each held-out split, with bars of one standard error.
  std::vector<Figure> metric_against_c(const Contest& contest);
  /// The metric over C and γ, for each group of trials that sweeps both.
  std::vector<Figure> c_by_gamma(const Contest& contest);
  /// The metric against the number of training examples, likewise.
  std::vector<Figure> learning_curves();
  /// The gap against time, for the trials worth a look. Where solvers are swept or a metric is traced, also that
  /// metric, and both against the oracle's calls.
  std::vector<Figure> convergence(const Contest& contest);
  /// How often the best trial's probabilities came true.
  std::vector<Figure> reliability(const Contest& contest);

 private:
  Series series_for(const char* style, const Contest& contest, const Candidate& trial, std::vector<std::string> keys);
  /// A line for each kind of trial and each solver.
  std::vector<Series> traces(const Contest& contest, double Bounds::* x,
                             const std::function<double(const Candidate&, const Bounds&)>& y);
  std::size_t colour_of(const std::string& kind);
  /// A level line for each learner that has no C.
  void add_levels(Panel& panel, const Contest& contest, const std::string& split);
  void add_point(Series& curve, double x, const Contest& contest, const Candidate& trial,
                 const std::string& split) const;
  /// More curves than can be told apart go into further figures. `contest` is null for a chart of the whole study.
  std::vector<Figure> chart(const Contest* contest, const std::string& suffix, Panel panel);
  Figure figure_of(const Contest* contest, const std::string& suffix, Panel panel);

  const Study& study_;
  std::set<std::string> names_;
  std::map<std::string, std::size_t> colours_;
};

}  // namespace ssvm
