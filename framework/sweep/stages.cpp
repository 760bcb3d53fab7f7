#include "sweep/stages.hpp"

#include <algorithm>
#include <set>

#include "model/folds.hpp"
#include "settings/host_keys.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "sweep/selection.hpp"

namespace ssvm {
namespace {

/// Each round of halving (Jamieson and Talwalkar, 2016) has so many times the data of the last, and keeps one in so
/// many settings of each kind.
constexpr double growth_of_data = 3;
constexpr std::size_t thinning = 4;
constexpr std::size_t most_finalists = 8;
constexpr std::size_t fewest_finalists = 3;
/// A smaller share of the data says too little.
constexpr double fewest_lines = 100;
constexpr double fewest_per_fold = 3;

/// What it holds out, if anything, is the test set.
using ChoosePart = std::function<Fold(const Trial&)>;

Corpus corpus_of_part(const Trial& trial, const Fold& part, const std::string& name) {
  Corpus corpus{trial.corpus->schema, trial.corpus->splits, hash(name, trial.corpus->content_hash)};
  corpus.splits["train"] = std::make_shared<Dataset>(trial.data_of(part.train));
  corpus.splits.erase("test");
  if (!part.held_out.empty()) corpus.splits["test"] = std::make_shared<Dataset>(trial.data_of(part.held_out));
  return corpus;
}

/// The same trials, each as if it had only ever seen its part of the training set.
Plan plan_on_part(const Plan& whole, const std::string& name, const ChoosePart& choose) try {
  struct Source {
    std::shared_ptr<const Corpus> corpus;
    Preparer preparer;
  };
  std::map<std::tuple<const Task*, std::uint64_t, bool, bool>, Source> sources;
  Plan plan{.sweep = whole.sweep};
  for (const Trial& trial : whole.trials) {
    const std::tuple key(trial.task.get(), trial.options.seed, trial.options.is_precomputed(),
                         trial.options.kernel_function.needs_same_columns());
    if (!sources.contains(key)) {
      const auto corpus = std::make_shared<const Corpus>(corpus_of_part(trial, choose(trial), name));
      sources.emplace(key, Source{corpus, {*trial.registry, corpus->splits, &trial}});
    }
    Source& source = sources.at(key);
    FitOptions options = trial.options_of_parts;
    options.folds = trial.options.folds;
    const std::string id = short_id(hash(trial.id + name));
    plan.sweep.ids[plan.trials.size()] = id;
    plan.trials.push_back({source.preparer.prepare(options), source.corpus, trial.settings, id});
  }
  return plan;
} catch (const InputError& error) {
  refuse("on {}: {}", name, spell_keys(error.what()));
}

Plan plan_on_share(const Plan& whole, double share) {
  return plan_on_part(whole, fmt::format("{:.3g} of the data", share), [&](const Trial& trial) {
    const Dataset& data = trial.task->train().data();
    const double least = std::max(
        fewest_lines / static_cast<double>(data.lines()),
        fewest_per_fold * static_cast<double>(trial.options.folds) / static_cast<double>(groups_of(data).size()));
    return Fold{least < 1 ? share_of(data, std::max(share, least), trial.options.seed) : data.all(), {}};
  });
}

/// Equal for trials that differ only in their tuning.
std::string kind_of_trial(const Trial& trial) {
  const std::array<std::string, 8> keys{variant_key, "experiment.seed", "data.train",  "features.name",
                                        "loss.name", "learner.name",    "kernel.name", "objective.rescaling"};
  return describe_settings(trial.settings, keys);
}

Settings edges_of(const Trial& finalist, const Plan& grid) {
  Settings facts;
  for (const std::string& key : grid.sweep.axes) {
    std::set<Value> values;
    for (const Trial& other : grid.trials) {
      if (other.settings.contains(key) && kind_of_trial(other) == kind_of_trial(finalist))
        values.insert(other.settings.at(key));
    }
    if (values.size() < 2 || !finalist.settings.contains(key)) continue;
    if (finalist.settings.at(key) == *values.begin()) facts[edge_fact(key)] = "smallest";
    if (finalist.settings.at(key) == *values.rbegin()) facts[edge_fact(key)] = "largest";
  }
  return facts;
}

/// Enough to thin the largest kind of trial down to the finalists.
int rounds_of_halving(const Plan& plan) {
  std::map<std::string, std::size_t> counts;
  std::size_t most = 0;
  for (const Trial& trial : plan.trials) {
    most = std::max(most, ++counts[kind_of_trial(trial)]);
  }
  int rounds = 0;
  for (; most > most_finalists; ++rounds) most = (most + thinning - 1) / thinning;
  return rounds;
}

/// The ids of the runs of the best few of each kind.
std::set<std::string> survivors_of(const Results& results) {
  std::set<std::string> ids;
  for (const Contest& contest : contests_of(results)) {
    for (const Candidate* kind : contest.one_of_each(contest.kind_keys())) {
      const Filter is_of_kind = agrees_with(*kind, contest.kind_keys());
      const std::size_t count = std::ranges::count_if(contest.candidates, is_of_kind);
      std::set<const Candidate*> kept;
      const auto is_left = [&](const Candidate& one) { return is_of_kind(one) && !kept.contains(&one); };
      while (kept.size() < std::min(count, std::max(fewest_finalists, (count + thinning - 1) / thinning)))
        kept.insert(contest.representative(is_left));
      for (const Candidate* candidate : kept) {
        for (const TrialRecord* run : candidate->runs) ids.insert(run->id);
      }
    }
  }
  return ids;
}

Plan finalists_of(Plan plan, const Folder& folder, const RunStage& run) {
  const int rounds = plan.sweep.is_halved ? rounds_of_halving(plan) : 0;
  for (int round = 1; round <= rounds; ++round) {
    const Plan part = plan_on_share(plan, std::pow(growth_of_data, round - rounds - 1));
    const std::set<std::string> survivors =
        survivors_of(run(part, Folder(folder.path() / "halving" / std::to_string(round))));
    Plan next{.sweep = {.name = plan.sweep.name, .axes = plan.sweep.axes, .is_halved = true}};
    for (std::size_t i = 0; i < plan.trials.size(); ++i) {
      if (!survivors.contains(part.trials[i].id)) continue;
      next.trials.push_back(plan.trials[i]);
      next.sweep.ids.push_back(plan.sweep.ids[i]);
      next.sweep.variants.push_back(plan.sweep.variants[i]);
      next.sweep.selects.push_back(plan.sweep.selects[i]);
    }
    plan = std::move(next);
  }
  return plan;
}

/// The best candidate, or where none can be best the first.
const Candidate& choice_of(const Contest& contest) {
  return contest.best() != nullptr ? *contest.best() : contest.candidates[0];
}

/// For each contest, the held-out metrics of the trial that each outer fold chooses.
std::map<std::string, std::vector<Settings>> run_outer_folds(const Plan& plan, const Folder& folder,
                                                             const RunStage& run) {
  std::map<std::string, std::vector<Settings>> metrics;
  for (std::size_t fold = 0; fold < plan.outer_folds; ++fold) {
    const Plan part =
        plan_on_part(plan, fmt::format("outer fold {} of {}", fold + 1, plan.outer_folds), [&](const Trial& trial) {
          const Task& task = *trial.task;
          return make_folds(groups_of(task.train().data()), task.strata(), plan.outer_folds,
                            hash("outer", trial.options.seed))[fold];
        });
    const Folder own(folder.path() / "nested" / std::to_string(fold + 1));
    const Results results = run(finalists_of(part, own, run), own);
    for (const Contest& contest : contests_of(results)) {
      const Candidate& chosen = choice_of(contest);
      metrics[contest.identity].push_back(chosen.metrics.contains("test") ? chosen.metrics.at("test") : Settings());
    }
  }
  return metrics;
}

/// Of the metrics that every fold has.
Settings mean_over(const std::vector<Settings>& folds) {
  Settings means;
  for (const auto& entry : folds.front()) {
    double sum = 0;
    for (const Settings& fold : folds) sum += fold.contains(entry.first) ? fold.number(entry.first) : NAN;
    if (!std::isnan(sum)) means[entry.first] = sum / static_cast<double>(folds.size());
  }
  return means;
}

/// Covers all that decides the stages. The trials' own IDs cover their settings and their data.
std::string study_id(const Plan& plan) {
  const Sweep& sweep = plan.sweep;
  return short_id(hash(fmt::format("{} {}\n{}\n{}\n{}\n{}", sweep.is_halved, plan.outer_folds, join(sweep.ids),
                                   join(sweep.variants), join(sweep.selects), join(sweep.axes))));
}

}  // namespace

std::optional<Sweep> finished_sweep(const Plan& plan, const Folder& folder) try {
  Sweep stored = folder.load().sweep;
  if (stored.study != study_id(plan)) return std::nullopt;
  return stored;
} catch (const InputError&) {
  return std::nullopt;  // there is no such folder yet, or its sweep is damaged
}

Sweep run_stages(const Plan& plan, const Folder& folder, const RunStage& run) {
  const Plan finalists = finalists_of(plan, folder, run);
  const Results results = run(finalists, folder);
  const auto outer_metrics = run_outer_folds(plan, folder, run);
  Sweep sweep = finalists.sweep;
  sweep.study = study_id(plan);
  if (sweep.is_halved) {
    for (const Trial& finalist : finalists.trials) sweep.edges[finalist.id] = edges_of(finalist, plan);
  }
  for (const Contest& contest : contests_of(results)) {
    if (!outer_metrics.contains(contest.identity)) continue;
    for (const TrialRecord* chosen : choice_of(contest).runs)
      sweep.nested[chosen->id] = mean_over(outer_metrics.at(contest.identity));
  }
  return sweep;
}

}  // namespace ssvm
