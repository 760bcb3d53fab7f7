#include "report/ranking.hpp"

#include <algorithm>

#include "report/table.hpp"

namespace ssvm {

bool is_better_ranked(const Study& study) {
  constexpr std::size_t most_columns = 6;
  const auto has_slack = [](const Study::Row& row) {
    return std::ranges::any_of(row.best, [](const auto& entry) { return entry.first.second == "slack"; });
  };
  const auto is_wide = [](const Study::Row& row) { return row.best.size() > most_columns; };
  return std::ranges::any_of(study.rows(), is_wide) && std::ranges::none_of(study.rows(), has_slack);
}

PlainTable ranking_of(const Study& study) {
  PlainTable table;
  for (const char* name : {"data set", "kernel", "learner"}) table.add_column(name, false);
  for (const char* name : {"best C", "ranked by", "reported"}) table.add_column(name, true);
  for (const Study::Row& row : study.rows()) {
    const Contest& contest = *row.contest;
    const std::string metric = contest.shown_metric();
    const std::string ranking_split = contest.shown_split();
    std::vector<const Candidate*> ranked;
    ranked.reserve(row.best.size());
    for (const auto& entry : row.best) ranked.push_back(entry.second);
    const double sign = contest.metric.higher_is_better ? -1 : 1;
    std::ranges::stable_sort(ranked, {},
                             [&](const Candidate* one) { return sign * one->metric(ranking_split, metric); });
    for (const Candidate* one : ranked) {
      const auto figure = [&](const std::string& split) {
        return metric_title(split, metric) + " " + format_metric(metric, one->metric(split, metric));
      };
      table.rows.push_back({row.name, one->settings.text("kernel.name"), one->settings.text("learner.name"),
                            short_value(one->settings, "objective.c"), figure(ranking_split),
                            figure(reported_split(contest))});
    }
  }
  return table;
}

}  // namespace ssvm
