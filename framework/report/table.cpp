#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/selection.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

Cell number_cell(double value, std::string text) { return {std::isnan(value) ? "-" : std::move(text), value}; }

/// The splits and metrics to show: the one that chooses, and the test set's.
std::vector<std::pair<std::string, std::string>> metric_columns(const Results& results) {
  const std::string& select = results.sweep.select;
  // Under a 0/1 loss on single labels, loss and error are one number.
  const bool loss_is_error = std::ranges::all_of(results.trials, [](const TrialRecord& trial) {
    return std::ranges::all_of(
        trial.metrics, [](const auto& split) { return split.second.text("loss") == split.second.text("error"); });
  });
  const std::string main = select == "loss" && loss_is_error ? "error" : select;
  const auto is_measured = [&](const std::string& split, const std::string& name) {
    return std::ranges::any_of(results.trials,
                               [&](const TrialRecord& trial) { return !std::isnan(trial.metric(split, name)); });
  };
  std::vector<std::pair<std::string, std::string>> columns;
  for (const char* split : {"train", "cv", "validation", "test"}) {
    if (is_measured(split, main)) columns.emplace_back(split, main);
  }
  if (!columns.empty() && main != "error" && is_measured(columns.back().first, "error"))
    columns.emplace_back(columns.back().first, "error");
  return columns;
}

std::size_t characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; });
}

}  // namespace

std::string format_metric(const std::string& name, double value) {
  if (std::isnan(value)) return "-";
  if (name == "error") return fmt::format("{:.2f}%", 100 * value);
  return std::abs(value) < 10 && (value == 0 || std::abs(value) >= 0.001) ? fmt::format("{:.4f}", value)
                                                                          : fmt::format("{:.5g}", value);
}

std::string format_gap(double gap) { return std::isnan(gap) ? "-" : fmt::format("{:.1e}", gap); }

TrialTable::TrialTable(const Results& results) : rows(results.trials.size()) {
  const auto add_column = [&](const std::string& name, const auto& cell_of, bool always = false) {
    std::vector<Cell> cells;
    cells.reserve(results.trials.size());
    for (const TrialRecord& trial : results.trials) cells.push_back(cell_of(trial));
    if (!always && std::ranges::all_of(cells, [](const Cell& cell) { return cell.text == "-"; })) return;
    header.push_back(name);
    is_numeric.push_back(std::ranges::any_of(cells, [](const Cell& cell) { return !std::isnan(cell.number); }));
    for (std::size_t r = 0; r < rows.size(); ++r) rows[r].push_back(cells[r]);
  };
  add_column("id", [](const TrialRecord& trial) { return Cell{trial.id}; }, true);
  for (const std::string& key : results.sweep.axes) {
    add_column(short_name(key, results.sweep.axes), [&](const TrialRecord& trial) {
      if (!trial.settings.contains(key)) return Cell{"-"};
      const double* const number = std::get_if<double>(&trial.settings.at(key));
      return Cell{short_value(trial.settings, key), number != nullptr ? *number : NAN};
    });
  }
  add_column("status", [](const TrialRecord& trial) { return Cell{trial.summary.status}; }, true);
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
  for (const auto& column : metric_columns(results)) {
    add_column(column.first + " " + column.second, [&](const TrialRecord& trial) {
      const double value = trial.metric(column.first, column.second);
      return number_cell(value, format_metric(column.second, value));
    });
  }
}

std::string to_text_table(const Results& results) {
  const TrialTable table(results);
  std::vector<std::vector<std::string>> lines{table.header};
  for (const auto& row : table.rows) {
    auto& line = lines.emplace_back();
    for (const Cell& cell : row) line.push_back(cell.text);
  }
  std::vector<std::size_t> widths(table.header.size());
  for (const auto& line : lines) {
    for (std::size_t c = 0; c < line.size(); ++c) widths[c] = std::max(widths[c], characters(line[c]));
  }
  const TrialRecord* const best = results.trials.size() > 1 ? best_trial(results) : nullptr;
  std::string text;
  for (std::size_t r = 0; r < lines.size(); ++r) {
    std::string line = r > 0 && &results.trials[r - 1] == best ? "*" : " ";
    for (std::size_t c = 0; c < widths.size(); ++c) {
      const std::string padding(widths[c] - characters(lines[r][c]), ' ');
      line += (c == 0 ? " " : "  ") + (table.is_numeric[c] ? padding + lines[r][c] : lines[r][c] + padding);
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  std::map<std::string, std::vector<std::string>> ids_by_reason;
  for (const TrialRecord& trial : results.trials) {
    if (!trial.summary.reason.empty())
      ids_by_reason[trial.summary.status + ": " + trial.summary.reason].push_back(trial.id);
  }
  if (!ids_by_reason.empty()) text += '\n';
  for (const auto& [reason, ids] : ids_by_reason) {
    text += fmt::format("{} {}\n", ids.size() > 3 ? count_of(ids.size(), "trial") : join(ids), reason);
  }
  return text;
}

}  // namespace ssvm
