#include "sweep/plan.hpp"

#include <algorithm>

#include "model/folds.hpp"
#include "settings/grid.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

std::set<std::string> values_of(const Plan& plan, const std::string& key) {
  std::set<std::string> values;
  for (const Trial& trial : plan.trials) {
    if (trial.settings.contains(key)) values.insert(trial.settings.text(key));
  }
  return values;
}

void take_selections(const Experiment& experiment, const std::vector<GridPoint>& grid, Plan& plan) {
  std::map<std::pair<std::string, std::uint64_t>, std::vector<Trial*>> groups;
  for (Trial& trial : plan.trials) {
    groups[{trial.settings.text(variant_key), trial.corpus->content_hash}].push_back(&trial);
  }
  for (const auto& [identity, trials] : groups) {
    const Point point(experiment, std::ranges::find(grid, identity.first, &GridPoint::variant)->choices);
    const std::string select =
        point.explaining([&] { return selecting_metric(point.options(), {trials.begin(), trials.end()}); });
    for (Trial* trial : trials) trial->settings[select_key] = select;
  }
  for (const Trial& trial : plan.trials) plan.sweep.selects.push_back(trial.settings.text(select_key));
}

void find_axes(const Experiment& experiment, Plan& plan) {
  std::vector<std::string>& axes = plan.sweep.axes;
  if (!experiment.variants.empty()) axes.emplace_back(variant_key);
  for (const Assignment* assignment : assignments_of(experiment)) {
    const std::size_t count = values_of(plan, assignment->key).size();
    if (count > 1 && assignment->values.size() > 1 && std::ranges::count(axes, assignment->key) == 0)
      axes.push_back(assignment->key);
  }
}

/// The two keys hold for the whole sweep.
void take_stages(const Experiment& experiment, const GridPoint& any, Plan& plan) {
  const Point point(experiment, any.choices);
  plan.sweep.is_halved = point.options().search == GridSearch::halving;
  plan.outer_folds = point.options().outer_folds;
  for (const Assignment* assignment : assignments_of(experiment)) {
    const std::string& key = assignment->key;
    if (key != search_key && key != "evaluation.outer_folds") continue;
    if (std::ranges::count(experiment.assignments, assignment->origin, &Assignment::origin) == 0)
      refuse("{}: {} holds for the whole sweep, so it cannot stand in a variant", assignment->origin, key);
    if (plan.outer_folds == 1) refuse("{}: evaluation.outer_folds must be 0, or at least 2", assignment->origin);
    for (const Trial& trial : plan.trials) {
      if (plan.has_stages() && trial.options.folds == 0 && !trial.corpus->splits.contains("validation"))
        refuse("{}: {} needs evaluation.folds or data.validation, to choose by", assignment->origin, key);
      if (plan.outer_folds > groups_of(trial.task->train().data()).size())
        refuse("{}: there are fewer training examples than outer folds", assignment->origin);
    }
  }
}

void add_trials(const Experiment& experiment, const Registry& registry, Plan& plan) {
  const std::vector<GridPoint> grid = grid_of(experiment);
  Resolver resolver(experiment, registry, plan.notes);
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& [variant, choices] : grid) {
    Point point(experiment, choices);
    Trial trial = point.explaining([&] { return resolver.resolve(point); });
    if (!seen.emplace(variant, trial.id).second) continue;
    if (!variant.empty()) trial.settings[variant_key] = variant;
    plan.sweep.ids.push_back(trial.id);
    plan.sweep.variants.push_back(variant);
    plan.trials.push_back(std::move(trial));
  }
  plan.sweep.name = Point(experiment, grid.front().choices).options().name.value_or(experiment.default_name);
  take_selections(experiment, grid, plan);
  take_stages(experiment, grid.front(), plan);
  for (Trial& trial : plan.trials) trial.settings["experiment.name"] = plan.sweep.name;
  find_axes(experiment, plan);
  note_unused_keys(experiment, plan.trials, plan.notes);
}

}  // namespace

Plan make_plan(const Experiment& experiment, const Registry& registry) {
  check_keys(experiment, registry);
  Plan plan;
  add_trials(without_missing_variants(experiment, registry, plan.notes), registry, plan);
  return plan;
}

std::string Plan::describe(std::size_t i) const { return describe_settings(trials[i].settings, sweep.axes); }

}  // namespace ssvm
