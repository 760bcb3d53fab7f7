#include "report/charts.hpp"

#include <algorithm>
#include <utility>

#include "report/heat_maps.hpp"
#include "report/names.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

const std::vector<std::string> method_keys{"learner.name", "kernel.name", "objective.rescaling"};
const std::string solver_key = "solver.name";
const std::string traced_key = "traced_metric";
constexpr std::size_t most_curves = 10;
constexpr std::size_t most_figures = 5;  // of one chart

bool sweeps_solvers(const Contest& contest) { return std::ranges::count(contest.axes, solver_key) > 0; }
bool is_relaxed(const Candidate& trial) { return trial.summary.status == status::relaxed; }

double percent_if_error(const std::string& metric, double value) { return metric == "error" ? 100 * value : value; }

/// Around the series and their bars, with a little room; a logarithmic axis gets that by a factor.
void fit_range(Panel& panel, bool is_y) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const Series& series : panel.series) {
    std::vector<double> values = is_y ? series.y : series.x;
    if (is_y != (series.style == "intervals")) {
      for (const auto& [from, to] : series.bars) values.insert(values.end(), {from, to});
    }
    low = std::min(low, std::ranges::min(values));
    high = std::max(high, std::ranges::max(values));
  }
  const bool is_log = panel.scales == (is_y ? "log-y" : "log-x");
  const double room = high > low ? 0.06 * (high - low) : 1;
  panel.range[is_y ? 2 : 0] = is_log ? low / 1.4 : std::max(low - room, low < 0 ? -HUGE_VAL : 0);
  panel.range[is_y ? 3 : 1] = is_log ? high * 1.4 : high + room;
}

/// Letters and digits, with a dash for each run of anything else.
std::string file_name_of(const std::string& title) {
  constexpr std::size_t longest = 80;
  std::string name;
  for (const char c : lower_case(title.substr(0, longest))) {
    if (is_plain_name({&c, 1})) {
      name += c;
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  return name.empty() || name.ends_with('-') ? name : name + '-';
}

}  // namespace

Charts::Charts(const Study& study, std::set<std::string> taken) : study_(study), names_(std::move(taken)) {}

std::size_t Charts::colour_of(const std::string& kind) { return colours_.emplace(kind, colours_.size()).first->second; }

Series Charts::series_for(const char* style, const Contest& contest, const Candidate& trial,
                          std::vector<std::string> keys) {
  std::erase_if(keys, [&](const std::string& key) { return contest.one_of_each({key}).size() == 1; });
  // A variant that only fixes the method is no kind of its own.
  std::vector<std::string> kind = method_keys;
  for (const std::string& key : keys) {
    std::vector<std::string> finer = kind;
    finer.push_back(key);
    if (contest.one_of_each(finer).size() > contest.one_of_each(kind).size()) kind = finer;
  }
  return {style, name_in_words(contest, trial, keys), colour_of(describe_settings(trial.settings, kind))};
}

void Charts::add_point(Series& curve, double x, const Contest& contest, const Candidate& trial,
                       const std::string& split) const {
  const std::string metric = contest.shown_metric();
  const double value = trial.metric(split, metric);
  if (!std::isfinite(value)) return;
  const double error = split == "train" ? 0 : standard_error(study_.runs_of(trial, split), metric);
  curve.add(x, percent_if_error(metric, value));
  curve.bars.emplace_back(percent_if_error(metric, value - error), percent_if_error(metric, value + error));
}

Figure Charts::figure_of(const Contest* contest, const std::string& suffix, Panel panel) {
  const std::string stem = (contest != nullptr ? file_name_of(name_of(*contest)) : "") + suffix;
  std::string name = stem;
  for (int copy = 2; !names_.insert(name).second; ++copy) name = fmt::format("{}-{}", stem, copy);
  return {.name = name,
          .title = contest != nullptr ? title_of(*contest) : "",
          .panels = {std::move(panel)},
          .is_chart = true};
}

std::vector<Figure> Charts::chart(const Contest* contest, const std::string& suffix, Panel panel) {
  std::erase_if(panel.series, [&](const Series& series) { return series.x.size() < (panel.y_names.empty() ? 2 : 1); });
  if (panel.series.empty()) return {};
  fit_range(panel, false);
  if (!panel.y_names.empty()) return {figure_of(contest, suffix, panel)};
  fit_range(panel, true);
  const std::vector<Series> all = std::exchange(panel.series, {});
  const std::size_t count = std::min((all.size() + most_curves - 1) / most_curves, most_figures);
  const std::size_t each = std::min((all.size() + count - 1) / count, most_curves);
  std::vector<Figure> figures;
  for (std::size_t first = 0; figures.size() < count; first += each) {
    const std::span own = std::span(all).subspan(first, std::min(each, all.size() - first));
    panel.series.assign(own.begin(), own.end());
    figures.push_back(figure_of(contest, suffix, panel));
  }
  return figures;
}

std::vector<Figure> Charts::differences() {
  constexpr double kernel_step = 0.25;
  const std::vector<std::string>& kernels = study_.kernels();
  Panel panel{.x_label = "slack's gain over margin (% of margin's figure)", .scales = "free"};
  for (const std::string& kernel : kernels) panel.series.push_back({"intervals", kernels.size() > 1 ? kernel : ""});
  for (const Study::Row& row : study_.rows()) {
    bool is_shown = false;
    for (std::size_t k = 0; k < kernels.size(); ++k) {
      const Match* const match = study_.match(row, kernels[k]);
      if (match == nullptr || !match->paired.interval) continue;
      const MetricKind& metric = row.contest->metric;
      if (match->outcome(metric) == Match::Outcome::wide_gap) continue;
      const double scale =
          (metric.higher_is_better ? 100 : -100) / std::abs(match->baseline->metric(match->split, metric.name));
      if (!std::isfinite(scale)) continue;
      Series& series = panel.series[k];
      series.group = colour_of(describe_settings(match->rival->settings, method_keys));
      const double offset = kernel_step * (static_cast<double>(k) - static_cast<double>(kernels.size() - 1) / 2);
      series.add(scale * match->paired.difference, -static_cast<double>(panel.y_names.size()) - offset);
      series.bars.emplace_back(
          std::minmax({scale * match->paired.interval->first, scale * match->paired.interval->second}));
      is_shown = true;
    }
    if (is_shown) panel.y_names.push_back(row.name);
  }
  if (panel.y_names.size() < 2) return {};
  panel.range[2] = 0.5 - static_cast<double>(panel.y_names.size());
  panel.range[3] = 0.5;
  panel.series.push_back({"guide", "", 0, {0, 0}, {panel.range[2], panel.range[3]}});
  return chart(nullptr, "differences", panel);
}

std::vector<Figure> Charts::systems(const Contest& contest) {
  const std::string split = reported_split(contest);
  const std::string metric = contest.shown_metric();
  std::vector<const Candidate*> ranked = contenders(contest);
  if (ranked.size() < 2 || split == "train") return {};
  const double sign = contest.metric.higher_is_better ? -1 : 1;
  std::ranges::stable_sort(ranked, {}, [&](const Candidate* one) { return sign * one->metric(split, metric); });
  Panel panel{.x_label = axis_title(contest.shown_metric(), split), .scales = "free"};
  for (const Candidate* system : ranked) {
    const std::optional<Interval> interval = interval_of(study_.runs_of(*system, split), metric);
    if (!interval) return {};
    Series& series = panel.series.emplace_back(series_for("intervals", contest, *system, contest.kind_keys()));
    series.add(percent_if_error(metric, system->metric(split, metric)), -static_cast<double>(panel.y_names.size()));
    series.bars.emplace_back(percent_if_error(metric, interval->first), percent_if_error(metric, interval->second));
    panel.y_names.push_back(std::exchange(series.label, ""));
  }
  panel.range[2] = 0.5 - static_cast<double>(panel.y_names.size());
  panel.range[3] = 0.5;
  return chart(&contest, "systems", panel);
}

void Charts::add_levels(Panel& panel, const Contest& contest, const std::string& split) {
  const std::vector<Value> cs = contest.values_of(c_key, [](const Candidate& /*any*/) { return true; });
  const std::string metric = contest.shown_metric();
  for (const Candidate* system : contenders(contest)) {
    const double value = percent_if_error(metric, system->metric(split, metric));
    if (system->settings.contains(c_key) || !std::isfinite(value)) continue;
    Series& level = panel.series.emplace_back(series_for("line", contest, *system, contest.kind_keys()));
    for (const Value& c : {cs.front(), cs.back()}) level.add(std::get<double>(c), value);
  }
}

std::vector<Figure> Charts::metric_against_c(const Contest& contest) {
  const std::vector<std::string> keys = contest.group_keys({c_key});
  std::vector<std::string> splits{contest.shown_split()};
  if (splits[0] != "test" && contest.is_measured("test")) splits.emplace_back("test");
  std::vector<Figure> figures;
  for (const std::string& split : splits) {
    Panel panel{.x_label = "C", .y_label = axis_title(contest.shown_metric(), split), .scales = "log-x"};
    for (const Candidate* group : contest.one_of_each(keys)) {
      const Filter in_group = agrees_with(*group, keys);
      const std::vector<Value> values = contest.values_of(c_key, in_group);
      if (values.size() < 2) continue;
      Series& curve = panel.series.emplace_back(series_for("curve", contest, *group, keys));
      for (const Value& c : values)
        add_point(curve, std::get<double>(c), contest, *contest.representative(with_value(in_group, c_key, c)), split);
    }
    if (!panel.series.empty()) add_levels(panel, contest, split);
    std::ranges::move(chart(&contest, "c-" + split, panel), std::back_inserter(figures));
  }
  return figures;
}

std::vector<Figure> Charts::c_by_gamma(const Contest& contest) {
  std::vector<Figure> figures;
  for (Panel& map : c_by_gamma_maps(contest)) figures.push_back(figure_of(&contest, "c-gamma", std::move(map)));
  return figures;
}

std::vector<Figure> Charts::learning_curves() {
  std::map<std::string, std::vector<const Contest*>> families;
  for (const Contest& contest : study_.contests()) families[learning_curve_of(contest)].push_back(&contest);
  const auto size_of = [](const Contest* contest) { return contest->candidates[0].facts.number("examples"); };
  std::vector<Figure> figures;
  for (auto& [identity, family] : families) {
    if (family.size() < 2) continue;
    std::ranges::sort(family, {}, size_of);
    Contest largest = *family.back();
    std::erase(largest.axes, "data.fraction");
    const std::string split = reported_split(largest);
    const std::vector<std::string> keys = largest.group_keys({});
    Panel panel{.x_label = "training examples", .y_label = axis_title(largest.shown_metric(), split), .scales = "free"};
    for (const Candidate* group : largest.one_of_each(keys)) {
      Series& curve = panel.series.emplace_back(series_for("curve", largest, *group, keys));
      for (const Contest* contest : family) {
        if (const Candidate* const trial = contest->representative(agrees_with(*group, keys)))
          add_point(curve, size_of(contest), *contest, *trial, split);
      }
    }
    std::ranges::move(chart(&largest, "learning", panel), std::back_inserter(figures));
  }
  return figures;
}

std::vector<Figure> Charts::reliability(const Contest& contest) {
  const Candidate* const trial = contest.best_or_only();
  if (trial == nullptr || trial->reliability.count.size() < 2) return {};
  Series curve = series_for("curve", contest, *trial, contest.group_keys({}));
  curve.label = fmt::format("expected calibration error {:.1f}%", 100 * trial->reliability.error());
  curve.x = trial->reliability.confidence;
  curve.y = trial->reliability.accuracy;
  return chart(&contest, "reliability",
               {.x_label = "probability of the likeliest label",
                .y_label = metric_title(trial->facts.text("reliability_split"), "share that is right"),
                .scales = "free",
                .series = {{"guide", "", 0, {0, 1}, {0, 1}}, curve}});
}

std::vector<Series> Charts::traces(const Contest& contest, double Bounds::* x,
                                   const std::function<double(const Candidate&, const Bounds&)>& y) {
  std::vector<std::string> keys = contest.group_keys({solver_key});
  if (sweeps_solvers(contest)) keys.push_back(solver_key);
  std::vector<Series> lines;
  for (const Candidate* group : contest.one_of_each(keys)) {
    Series& line = lines.emplace_back(series_for("line", contest, *group, keys));
    const Candidate& trial = *contest.representative(agrees_with(*group, keys));
    if (is_relaxed(trial)) line.label += line.label.empty() ? "LP-relaxed" : ", LP-relaxed";
    for (const Bounds& point : trial.summary.trace) {
      // Some solvers call no oracle.
      if (point.*x > 0 && !std::isnan(y(trial, point))) line.add(point.*x, y(trial, point));
    }
  }
  return lines;
}

std::vector<Figure> Charts::convergence(const Contest& contest) {
  const auto traced =
      std::ranges::find_if(contest.candidates, [](const Candidate& one) { return one.facts.contains(traced_key); });
  const std::string metric = traced != contest.candidates.end() ? traced->facts.text(traced_key) : "";
  const char* const of_gap =
      std::ranges::any_of(contest.candidates, is_relaxed) ? "relative gap" : "proven relative gap";
  const auto gap = [](const Candidate& /*trial*/, const Bounds& point) { return std::max(point.gap(), 1e-16); };
  std::vector<Figure> figures;
  const auto draw = [&](const std::string& suffix, const char* x_label, double Bounds::* x) {
    const Panel of_gaps{.x_label = x_label, .y_label = of_gap, .scales = "log-y", .series = traces(contest, x, gap)};
    std::ranges::move(chart(&contest, "convergence" + suffix, of_gaps), std::back_inserter(figures));
    for (const auto& column : held_out_columns) {
      const auto value = [&](const Candidate& trial, const Bounds& point) {
        // The point at w = 0 would dwarf the others.
        const bool is_shown = trial.facts.text(traced_key) == metric && &point != trial.summary.trace.data();
        return is_shown ? percent_if_error(metric, point.*column.second) : NAN;
      };
      const Panel panel{.x_label = x_label,
                        .y_label = axis_title(metric, column.first),
                        .scales = "log-x",
                        .series = traces(contest, x, value)};
      std::ranges::move(chart(&contest, fmt::format("trace-{}{}", column.first, suffix), panel),
                        std::back_inserter(figures));
    }
  };
  draw("", "seconds", &Bounds::seconds);
  if (sweeps_solvers(contest) || !metric.empty()) draw("-calls", "oracle calls", &Bounds::oracle_calls);
  return figures;
}

}  // namespace ssvm
