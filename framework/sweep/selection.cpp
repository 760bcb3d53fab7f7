#include "sweep/selection.hpp"

#include <algorithm>
#include <set>

#include "support/text.hpp"

namespace ssvm {
namespace {

using Trials = std::vector<const TrialRecord*>;

const std::string seed_key = "experiment.seed";
const std::vector<std::string> data_keys{"data.train",    "data.validation", "data.test",      "data.label",
                                         "data.limit",    "data.generator",  "data.examples",  "data.test_examples",
                                         "data.fraction", "data.group",      "data.max_length"};

std::string values_at(const TrialRecord& trial, const std::vector<std::string>& keys) {
  std::string values;
  for (const std::string& key : keys) values += trial.settings.text(key) + '\n';
  return values;
}

/// The trials of each distinct identity, in order of first appearance.
template <class Identity>
std::vector<Trials> grouped(const Trials& trials, const Identity& identity_of) {
  std::map<std::string, std::size_t> places;
  std::vector<Trials> groups;
  for (const TrialRecord* trial : trials) {
    const auto [place, is_new] = places.try_emplace(identity_of(*trial), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(trial);
  }
  return groups;
}

/// What one variant sweeps, whatever the others do.
struct Variant {
  Variant(const Trials& trials, const std::vector<std::string>& sweep_axes) {
    std::map<std::string, const TrialRecord*> first_of_seed;
    for (const TrialRecord* trial : trials) {
      const TrialRecord& first = *first_of_seed.try_emplace(trial->settings.text(seed_key), trial).first->second;
      for (const std::string& key : sweep_axes) {
        if (trial->settings.text(key) != first.settings.text(key)) axes.insert(key);
      }
    }
    for (const auto& entry : first_of_seed) seeds.push_back(entry.first);
  }

  std::set<std::string> axes{variant_key};
  std::vector<std::string> seeds;
};

std::string choosing_split(const TrialRecord& trial) {
  if (trial.settings.contains("data.validation") || trial.metrics.contains("validation")) return "validation";
  const bool has_folds = trial.settings.contains("evaluation.folds") && trial.settings.count("evaluation.folds") > 0;
  return has_folds || trial.metrics.contains("cv") ? "cv" : "";
}

/// Equal for trials whose figures mean the same.
std::string yardstick_of(const TrialRecord& trial) {
  std::string yardstick = values_at(trial, data_keys) + values_at(trial, {select_key}) + choosing_split(trial);
  if (trial.settings.text(select_key) != "loss") return yardstick;
  for (const auto& [key, value] : trial.settings) {
    if (key.starts_with("loss.")) yardstick += fmt::format("\n{}={}", key, to_text(value));
  }
  // A loss is a mean over examples, and features plugins may cut the lines into different ones.
  return yardstick + '\n' + trial.facts.text(trial.facts.contains("single_lines") ? "single_lines" : "examples");
}

MetricKind selecting_metric(const TrialRecord& trial) {
  const std::string name = trial.settings.text(select_key);
  const auto kind = std::ranges::find(trial.metric_kinds, name, &MetricKind::name);
  return kind != trial.metric_kinds.end() ? *kind : MetricKind{name};
}

Candidate candidate_of(Trials runs, const Variant& variant) {
  std::ranges::stable_sort(runs, {}, [](const TrialRecord* run) { return run->settings.text(seed_key); });
  Candidate candidate{*runs.front(), runs};
  for (auto& [split, values] : candidate.metrics) {
    for (auto& [name, mean] : values) {
      double sum = 0;
      for (const TrialRecord* run : runs) sum += run->metric(split, name);
      mean = sum / static_cast<double>(runs.size());
    }
  }
  for (const TrialRecord* run : std::span(runs).subspan(1)) {
    for (const auto member : {&TrialRecord::fold_metrics, &TrialRecord::repeat_metrics}) {
      for (const auto& [name, values] : run->*member)
        std::ranges::copy(values, std::back_inserter((candidate.*member)[name]));
    }
  }
  const auto is_sound = [](const TrialRecord* run) {
    return run->summary.status != status::interrupted && !run->summary.is_no_better_than_zero();
  };
  candidate.is_eligible = runs.size() >= variant.seeds.size() && std::ranges::all_of(runs, is_sound);
  return candidate;
}

}  // namespace

std::vector<Contest> contests_of(const Results& results) {
  Trials all;
  for (const TrialRecord& trial : results.trials) all.push_back(&trial);
  const auto variant_name = [](const TrialRecord& trial) { return trial.settings.text(variant_key); };
  std::map<std::string, Variant> variants;
  for (const Trials& trials : grouped(all, variant_name)) {
    variants.emplace(variant_name(*trials.front()), Variant(trials, results.sweep.axes));
  }
  const auto variant_of = [&](const TrialRecord& trial) -> const Variant& { return variants.at(variant_name(trial)); };
  const auto contest_name = [&](const TrialRecord& trial) {
    return yardstick_of(trial) + '\n' + join(variant_of(trial).seeds);
  };
  const auto choice_name = [&](const TrialRecord& trial) {
    return values_at(trial, {variant_of(trial).axes.begin(), variant_of(trial).axes.end()});
  };

  std::vector<Contest> contests;
  for (const Trials& trials : grouped(all, contest_name)) {
    Contest& contest =
        contests.emplace_back(Contest{selecting_metric(*trials.front()), choosing_split(*trials.front())});
    contest.identity = contest_name(*trials.front());
    for (const std::string& key : results.sweep.axes) {
      const auto varies_it = [&](const TrialRecord* trial) { return variant_of(*trial).axes.contains(key); };
      if (std::ranges::any_of(trials, varies_it)) contest.axes.push_back(key);
    }
    for (const Trials& runs : grouped(trials, choice_name)) {
      contest.candidates.push_back(candidate_of(runs, variant_of(*runs.front())));
    }
  }
  return contests;
}

const Candidate* Contest::best(const Filter& filter) const {
  const Candidate* best = nullptr;
  double lowest = HUGE_VAL;
  for (const Candidate& candidate : candidates) {
    const double badness = (metric.higher_is_better ? -1 : 1) * candidate.metric(split, metric.name);
    if (badness < lowest && candidate.is_eligible && (!filter || filter(candidate))) {
      best = &candidate;
      lowest = badness;
    }
  }
  return best;
}

std::vector<std::string> Contest::kind_keys() const {
  std::vector<std::string> keys = axes;
  std::erase_if(keys, [&](const std::string& key) {
    const bool is_yardstick =
        std::ranges::count(data_keys, key) > 0 || (metric.name == "loss" && key.starts_with("loss."));
    return !is_yardstick && !key.starts_with("features.") &&
           !has_word("experiment.variant learner.name loss.name kernel.name objective.rescaling", key);
  });
  return keys;
}

std::vector<const Candidate*> Contest::champions() const {
  const std::vector<std::string> keys = kind_keys();
  std::vector<const Candidate*> found;
  for (const Candidate* kind : one_of_each(keys)) found.push_back(best(agrees_with(*kind, keys)));
  std::erase(found, nullptr);
  return found;
}

std::vector<const Candidate*> Contest::one_of_each(const std::vector<std::string>& keys) const {
  std::set<std::string> seen;
  std::vector<const Candidate*> firsts;
  for (const Candidate& candidate : candidates) {
    if (seen.insert(values_at(candidate, keys)).second) firsts.push_back(&candidate);
  }
  return firsts;
}

std::vector<Value> Contest::values_of(const std::string& key, const Filter& filter) const {
  std::vector<Value> values;
  for (const Candidate& candidate : candidates) {
    const auto found = candidate.settings.find(key);
    if (found == candidate.settings.end() || !filter(candidate)) continue;
    if (std::ranges::count(values, found->second) == 0) values.push_back(found->second);
  }
  if (!values.empty() && std::holds_alternative<double>(values.front())) std::ranges::sort(values);
  return values;
}

std::vector<Contest::Edge> Contest::keys_at_edge(const Candidate& champion) const {
  const Filter is_of_its_kind = agrees_with(champion, kind_keys());
  std::vector<Edge> edges;
  for (const std::string key : {"objective.c", "kernel.gamma", "kernel.bandwidth", "learner.count", "learner.epochs"}) {
    if (champion.settings.text(search_key) == "halving") {
      const std::string edge = champion.facts.text(edge_fact(key));
      if (!edge.empty()) edges.push_back({key, edge == "largest"});
      continue;
    }
    const std::vector<Value> values = values_of(key, is_of_its_kind);
    if (values.size() < 2 || std::ranges::count(axes, key) == 0 || !champion.settings.contains(key)) continue;
    const Value& best = champion.settings.at(key);
    const bool is_least_possible = key.starts_with("learner.") && best == Value(1.0);
    if (best == values.back() || (best == values.front() && !is_least_possible))
      edges.push_back({key, best == values.back()});
  }
  return edges;
}

const Candidate* Contest::representative(const Filter& filter) const {
  if (const Candidate* const chosen = best(filter)) return chosen;
  const auto first = std::ranges::find_if(candidates, filter);
  return first == candidates.end() ? nullptr : &*first;
}

std::vector<std::string> Contest::group_keys(const std::vector<std::string>& drawn) const {
  std::vector<std::string> keys = split.empty() ? axes : kind_keys();
  std::erase_if(keys, [&](const std::string& key) { return std::ranges::count(drawn, key) > 0; });
  return keys;
}

std::string Contest::shown_split() const {
  if (!split.empty()) return split;
  return is_measured("test") ? "test" : "train";
}

bool Contest::is_measured(const std::string& on_split) const {
  return std::ranges::any_of(candidates, [&](const Candidate& one) { return one.metrics.contains(on_split); });
}

std::string Contest::shown_metric() const {
  const bool loss_is_error = std::ranges::all_of(candidates, [](const Candidate& candidate) {
    return std::ranges::all_of(candidate.metrics,
                               [](const auto& on) { return on.second.text("loss") == on.second.text("error"); });
  });
  return metric.name == "loss" && loss_is_error ? "error" : metric.name;
}

std::vector<const TrialRecord*> winners(const Results& results) {
  std::vector<const TrialRecord*> runs;
  for (const Contest& contest : contests_of(results)) {
    if (const Candidate* const best = contest.best()) std::ranges::copy(best->runs, std::back_inserter(runs));
  }
  return runs;
}

Filter agrees_with(const TrialRecord& model, const std::vector<std::string>& keys) {
  return [keys, values = values_at(model, keys)](const Candidate& other) { return values_at(other, keys) == values; };
}

Filter with_value(const Filter& filter, const std::string& key, const Value& value) {
  return [=](const Candidate& trial) {
    return filter(trial) && trial.settings.contains(key) && trial.settings.at(key) == value;
  };
}

std::string learning_curve_of(const Contest& contest) {
  TrialRecord trial = contest.candidates.front();
  trial.settings.erase("data.fraction");
  return yardstick_of(trial);
}

std::string metric_title(const std::string& split, const std::string& metric) {
  return (split == "cv" ? "cross-validated" : split == "train" ? "training" : split) + " " + metric;
}

}  // namespace ssvm
