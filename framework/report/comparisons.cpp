#include "report/comparisons.hpp"

#include "report/names.hpp"
#include "report/table.hpp"
#include "support/error.hpp"

namespace ssvm {

void add_comparison_columns(PlainTable& table, const std::string& figure, const std::string& difference) {
  for (const std::string& name : {figure, difference, std::string("p")}) table.add_column(name, true);
  table.add_column("verdict", false);
}

std::vector<std::string> comparison_cells(const MetricKind& metric, double figure, const PairedDifference* paired) {
  const std::string shown = format_metric(metric.name, figure);
  if (paired == nullptr) return {shown, "", "", ""};
  const auto signed_text = [&](double value) { return format_difference(metric.name, value); };
  if (!paired->interval) return {shown, signed_text(paired->difference), "-", "too few examples to tell"};
  const char* verdict = (paired->difference > 0) == metric.higher_is_better ? "better" : "worse";
  if (!paired->is_significant()) verdict = "no clear difference";
  return {shown,
          fmt::format("{} [{}, {}]", signed_text(paired->difference), signed_text(paired->interval->first),
                      signed_text(paired->interval->second)),
          paired->p < 0.001 ? "< 0.001" : fmt::format("{:.3f}", paired->p), verdict};
}

PlainTable comparisons_of(const Study& study) {
  PlainTable table;
  for (const char* name : {"data set", "metric", "system"}) table.add_column(name, false);
  add_comparison_columns(table, "figure", "against the first");
  for (const Contest& contest : study.contests()) {
    const std::vector<Match>& matches = study.against_best(contest);
    if (matches.empty()) continue;
    const std::string& split = matches.front().split;
    const MetricKind metric{contest.shown_metric(), contest.metric.higher_is_better};
    const auto add_row = [&](const Candidate& system, const PairedDifference* paired) {
      std::vector<std::string> row{title_of(contest), metric_title(split, metric.name),
                                   name_in_words(contest, system, contest.kind_keys())};
      std::ranges::move(comparison_cells(metric, system.metric(split, metric.name), paired), std::back_inserter(row));
      table.rows.push_back(row);
    };
    add_row(*matches.front().baseline, nullptr);
    for (const Match& match : matches) {
      add_row(*match.rival, &match.paired);
      if (are_one_problem(*match.baseline, *match.rival)) table.rows.back().back() = "the same problem";
      if (match.outcome(contest.metric) == Match::Outcome::wide_gap)
        table.rows.back().back() = "too wide a gap to tell";
    }
  }
  table.notes = {"Each system is at its own best settings. A data set's first is the one that was chosen.",
                 note_on_comparisons};
  return table;
}

}  // namespace ssvm
