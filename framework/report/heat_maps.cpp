#include "report/heat_maps.hpp"

#include <algorithm>
#include <ssvm/labels.hpp>

#include "report/charts.hpp"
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

}  // namespace

std::vector<HeatMap> c_by_gamma(const Contest& contest) {
  const bool by_bandwidth = std::ranges::count(contest.axes, "kernel.bandwidth") > 0;
  const std::string gamma_key = by_bandwidth ? "kernel.bandwidth" : "kernel.gamma";
  const std::string metric = contest.shown_metric();
  const std::string split = contest.shown_split();
  const std::vector<std::string> keys = contest.group_keys({c_key, gamma_key});
  const auto name_of = [](const Value& value) { return fmt::format("{:.4g}", std::get<double>(value)); };
  std::vector<HeatMap> maps;
  for (const Candidate* group : contest.one_of_each(keys)) {
    const Filter in_group = agrees_with(*group, keys);
    const std::vector<Value> cs = contest.values_of(c_key, in_group);
    const std::vector<Value> gammas = contest.values_of(gamma_key, in_group);
    if (cs.size() < 2 || gammas.size() < 2) continue;
    const std::string name = describe_settings(group->settings, keys);
    HeatMap& map = maps.emplace_back(
        HeatMap{(name.empty() ? "" : name + ": ") + metric_title(split, metric), by_bandwidth ? "h \\ C" : "γ \\ C"});
    std::ranges::transform(cs, std::back_inserter(map.column_names), name_of);
    std::ranges::transform(gammas, std::back_inserter(map.row_names), name_of);
    const double sign = contest.metric.higher_is_better ? 1 : -1;
    std::vector<double> merits;
    for (const Candidate& trial : contest.candidates) {
      if (in_group(trial) && std::isfinite(trial.metric(split, metric)))
        merits.push_back(sign * trial.metric(split, metric));
    }
    const Candidate* const best = contest.best(in_group);
    for (const Value& gamma : gammas) {
      auto& row = map.cells.emplace_back();
      for (const Value& c : cs) {
        const Candidate* const trial =
            contest.representative(with_value(with_value(in_group, gamma_key, gamma), c_key, c));
        const double value = trial != nullptr ? trial->metric(split, metric) : NAN;
        // By rank, so that one hopeless corner does not wash out the rest.
        const auto beaten = std::ranges::count_if(merits, [&](double merit) { return merit < sign * value; });
        row.push_back({format_metric(metric, value),
                       static_cast<double>(beaten) / std::max(static_cast<double>(merits.size()) - 1, 1.0),
                       trial != nullptr && trial == best});
      }
    }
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
