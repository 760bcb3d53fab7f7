#include "report/heat_maps.hpp"

#include <algorithm>
#include <ssvm/labels.hpp>

#include "report/charts.hpp"
#include "report/names.hpp"
#include "report/table.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

HeatMap confusion_of(const Predictions& predictions, const std::string& caption) {
  constexpr std::size_t most_labels = 30;
  std::map<std::pair<std::string, std::string>, double> counts;
  std::map<std::string, double> totals;
  std::map<std::string, double> mistakes;
  for (std::size_t line = 0; line < predictions.truth.size(); ++line) {
    const auto& [truth, guess] = std::tie(predictions.truth[line], predictions.predicted.at(line));
    if (truth.empty()) continue;
    ++counts[{truth, guess}];
    ++totals[truth];
    for (const std::string* label : {&truth, &guess}) mistakes[*label] += truth != guess ? 1 : 0;
  }
  std::vector<std::pair<std::string, double>> worst(mistakes.begin(), mistakes.end());
  std::ranges::stable_sort(worst, std::greater(), &std::pair<std::string, double>::second);
  std::vector<std::string> names;
  for (const auto& entry : std::span(worst).first(std::min(worst.size(), most_labels))) names.push_back(entry.first);
  std::ranges::sort(names, {},
                    [](const std::string& name) { return std::pair(to_number(name).value_or(HUGE_VAL), name); });
  HeatMap map{caption + (worst.size() > most_labels ? fmt::format(" Only the {} most confused of {} labels are shown.",
                                                                  most_labels, worst.size())
                                                    : ""),
              "true \\ predicted", names, names};
  for (const std::string& truth : names) {
    auto& row = map.cells.emplace_back();
    for (const std::string& guess : names) {
      const double count = counts[{truth, guess}];
      row.push_back({count > 0 ? fmt::format("{}", count) : "", count > 0 ? std::sqrt(count / totals[truth]) : 0});
    }
  }
  return map;
}

/// As powers of two, if they all are.
std::vector<std::string> names_of_steps(const std::vector<Value>& values) {
  const auto exponent_of = [](const Value& value) { return std::log2(std::get<double>(value)); };
  const bool are_powers =
      std::ranges::all_of(values, [&](const Value& value) { return std::fmod(exponent_of(value), 1) == 0; });
  constexpr std::array superscripts{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::vector<std::string> names;
  for (const Value& value : values) {
    std::string power = "2";
    if (are_powers) {
      for (const char c : std::to_string(std::lround(exponent_of(value))))
        power += c == '-' ? "⁻" : superscripts[c - '0'];
    }
    names.push_back(are_powers ? power : fmt::format("{:.4g}", std::get<double>(value)));
  }
  return names;
}

/// It is shaded by rank, so that one hopeless corner does not wash out the rest.
Panel::Cell cell_of(const Contest& contest, const Filter& in_group, const Candidate& trial, std::size_t row,
                    std::size_t column) {
  const std::string metric = contest.shown_metric();
  const std::string split = contest.shown_split();
  const double sign = contest.metric.higher_is_better ? 1 : -1;
  const double value = trial.metric(split, metric);
  const auto is_beaten = [&](const Candidate& other) {
    return in_group(other) && sign * other.metric(split, metric) < sign * value;
  };
  const auto beaten = static_cast<double>(std::ranges::count_if(contest.candidates, is_beaten));
  const auto others = static_cast<double>(std::ranges::count_if(contest.candidates, in_group) - 1);
  const bool is_percentage = metric == "error" && std::isfinite(value);
  return {static_cast<double>(column), -static_cast<double>(row),
          is_percentage ? fmt::format("{:.1f}", 100 * value) : format_metric(metric, value),
          beaten / std::max(others, 1.0), &trial == contest.best(in_group)};
}

}  // namespace

std::vector<Panel> c_by_gamma_maps(const Contest& contest) {
  const bool by_bandwidth = std::ranges::count(contest.axes, "kernel.bandwidth") > 0;
  const std::string gamma_key = by_bandwidth ? "kernel.bandwidth" : "kernel.gamma";
  const std::vector<std::string> keys = contest.group_keys({c_key, gamma_key});
  std::vector<Panel> maps;
  for (const Candidate* group : contest.one_of_each(keys)) {
    const Filter in_group = agrees_with(*group, keys);
    const std::vector<Value> cs = contest.values_of(c_key, in_group);
    std::vector<Value> gammas = contest.values_of(gamma_key, in_group);
    if (cs.size() < 2 || gammas.size() < 2) continue;
    std::ranges::reverse(gammas);
    const std::string name = name_in_words(contest, *group, keys);
    Panel map{.title = (name.empty() ? "" : name + "\n") + axis_title(contest.shown_metric(), contest.shown_split()),
              .x_label = "C",
              .y_label = by_bandwidth ? "bandwidth" : "γ",
              .range = {-0.5, static_cast<double>(cs.size()) - 0.5, 0.5 - static_cast<double>(gammas.size()), 0.5},
              .scales = "free",
              .y_names = names_of_steps(gammas),
              .x_names = names_of_steps(cs)};
    for (std::size_t row = 0; row < gammas.size(); ++row) {
      for (std::size_t column = 0; column < cs.size(); ++column) {
        const Candidate* const trial =
            contest.representative(with_value(with_value(in_group, gamma_key, gammas[row]), c_key, cs[column]));
        if (trial != nullptr) map.cells.push_back(cell_of(contest, in_group, *trial, row, column));
      }
    }
    maps.push_back(std::move(map));
  }
  return maps;
}

std::vector<HeatMap> confusion_matrices(const Contest& contest, const Folder& folder) {
  const Candidate* const trial = contest.best_or_only();
  if (trial == nullptr) return {};
  const std::string split = trial->metrics.contains("test") ? "test" : contest.split;
  if (!trial->metrics.contains(split) || trial->facts.text("lines_have_labels") != "1") return {};
  std::vector<std::string> keys = contest.axes;
  if (trial->runs.size() > 1) keys.emplace_back("experiment.seed");
  const std::string name = describe_settings(trial->settings, keys);
  return {confusion_of(load_predictions(folder.trial_path(trial->id), split),
                       fmt::format("{}{}, shaded by the share of each true label.", name.empty() ? "The " : name + ": ",
                                   metric_title(split, "predictions")))};
}

}  // namespace ssvm
