#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/resampling.hpp"
#include "support/text.hpp"
#include "sweep/selection.hpp"

namespace ssvm {
namespace {

Cell number_cell(double value, std::string text) { return {std::isnan(value) ? "-" : std::move(text), value}; }

/// The splits and metrics to show: for each data set the metric that chooses, and the last split's error.
std::vector<std::pair<std::string, std::string>> metric_columns(const Results& results) {
  std::vector<std::pair<std::string, std::string>> columns;
  const auto add = [&](const std::string& split, const std::string& name) {
    if (std::ranges::count(columns, std::pair(split, name)) == 0) columns.emplace_back(split, name);
  };
  for (const Contest& contest : contests_of(results)) {
    std::string last_split;
    for (const char* split : {"train", "cv", "validation", "nested", "test"}) {
      if (!contest.is_measured(split)) continue;
      add(split, contest.shown_metric());
      last_split = split;
    }
    if (!last_split.empty()) add(last_split, "error");
  }
  return columns;
}

std::string status_of(const TrialRecord& trial) {
  if (!trial.facts.contains("stopped_folds")) return trial.summary.status;
  return fmt::format("{}, {} stopped", trial.summary.status, count_of(trial.facts.count("stopped_folds"), "fold"));
}

/// Each distinct remark, after the trials that it is made of.
std::vector<std::string> remarks_on(const Results& results,
                                    const std::function<std::string(const TrialRecord&)>& remark_on) {
  std::map<std::string, std::vector<std::string>> ids_by_remark;
  for (const TrialRecord& trial : results.trials) ids_by_remark[remark_on(trial)].push_back(trial.id);
  ids_by_remark.erase("");
  std::vector<std::string> lines;
  lines.reserve(ids_by_remark.size());
  for (const auto& [remark, ids] : ids_by_remark)
    lines.push_back((ids.size() > 3 ? count_of(ids.size(), "trial") : join(ids)) + remark);
  return lines;
}

}  // namespace

std::string format_metric(const std::string& name, double value) {
  if (std::isnan(value)) return "-";
  if (name == "error") return fmt::format("{:.2f}%", 100 * value);
  return std::abs(value) < 10 && (value == 0 || std::abs(value) >= 0.001) ? fmt::format("{:.4f}", value)
                                                                          : fmt::format("{:.5g}", value);
}

std::string format_gap(double gap) { return std::isnan(gap) ? "-" : fmt::format("{:.1e}", gap); }

TrialTable::TrialTable(const Results& results, Detail detail) : rows(results.trials.size()) {
  const auto add_column = [&](const std::string& name, const auto& cell_of, bool is_brief = false) {
    if (detail == Detail::brief && !is_brief) return;
    std::vector<Cell> cells;
    cells.reserve(results.trials.size());
    for (const TrialRecord& trial : results.trials) cells.push_back(cell_of(trial));
    if (!cells.empty() && std::ranges::all_of(cells, [](const Cell& cell) { return cell.text == "-"; })) return;
    header.push_back(name);
    is_numeric.push_back(std::ranges::any_of(cells, [](const Cell& cell) { return !std::isnan(cell.number); }));
    for (std::size_t r = 0; r < rows.size(); ++r) rows[r].push_back(cells[r]);
  };
  for (const std::string& key : results.sweep.axes) {
    add_column(
        short_name(key, results.sweep.axes),
        [&](const TrialRecord& trial) {
          if (!trial.settings.contains(key)) return Cell{"-"};
          const double* const number = std::get_if<double>(&trial.settings.at(key));
          return Cell{short_value(trial.settings, key), number != nullptr ? *number : NAN};
        },
        true);
  }
  for (const auto& column : metric_columns(results)) {
    add_column(
        column.first + " " + column.second,
        [&](const TrialRecord& trial) {
          const double value = trial.metric(column.first, column.second);
          const auto repeats = trial.repeat_metrics.find(column.second);
          const bool has_spread =
              column.first == "cv" && repeats != trial.repeat_metrics.end() && repeats->second.size() > 1;
          const std::string spread = has_spread ? " ± " + format_metric(column.second, deviation(repeats->second)) : "";
          return number_cell(value, format_metric(column.second, value) + spread);
        },
        column.first != "train");
  }
  add_column("status", [](const TrialRecord& trial) { return Cell{status_of(trial)}; });
  add_column("primal", [](const TrialRecord& trial) {
    return number_cell(trial.summary.primal, fmt::format("{:.7g}", trial.summary.primal));
  });
  add_column("gap", [](const TrialRecord& trial) {
    return number_cell(trial.summary.gap(), format_gap(trial.summary.gap()));
  });
  add_column("vectors", [](const TrialRecord& trial) {
    return number_cell(trial.facts.contains("support_vectors") ? trial.facts.number("support_vectors") : NAN,
                       trial.facts.text("support_vectors"));
  });
  add_column("seconds", [](const TrialRecord& trial) {
    return number_cell(trial.summary.seconds, fmt::format("{:.2f}", trial.summary.seconds));
  });
  add_column("id", [](const TrialRecord& trial) { return Cell{trial.id}; });
}

PlainTable plain_table(const Results& results) {
  const TrialTable trials(results);
  PlainTable table{.header = trials.header, .is_numeric = trials.is_numeric, .notes = reasons_of(results)};
  const std::vector<const TrialRecord*> best = winners(results);
  for (std::size_t r = 0; r < trials.rows.size(); ++r) {
    std::vector<std::string>& row = table.rows.emplace_back();
    for (const Cell& cell : trials.rows[r]) row.push_back(cell.text);
    table.is_starred.push_back(trials.rows.size() > 1 && std::ranges::count(best, &results.trials[r]) > 0);
  }
  return table;
}

PlainTable label_table(const std::filesystem::path& trial, bool is_rounded) {
  PlainTable table{{"split", "label", "precision", "recall", "f1", "count"}, {false, false, true, true, true, true}};
  const auto text = [&](double value) { return is_rounded ? fmt::format("{:.4f}", value) : to_text(value); };
  for (const std::string& split : held_out_splits(trial)) {
    if (!has_word("cv validation test", split)) continue;
    for (const LabelScore& score : by_label(load_predictions(trial, split))) {
      table.rows.push_back({split, score.label, text(score.precision()), text(score.recall()), text(score.f1()),
                            fmt::format("{:.0f}", score.count())});
    }
  }
  return table;
}

std::vector<std::string> reasons_of(const Results& results) {
  return remarks_on(results, [](const TrialRecord& trial) {
    const Summary& summary = trial.summary;
    const char* const sequel = summary.is_worth_retrying ? "; the next run tries again" : "";
    return summary.reason.empty() ? "" : fmt::format(" {}: {}{}", summary.status, summary.reason, sequel);
  });
}

std::vector<std::string> warnings_of(const Results& results) {
  return remarks_on(results, [](const TrialRecord& trial) {
    return trial.facts.contains("warning") ? ": " + trial.facts.text("warning") : "";
  });
}

}  // namespace ssvm
