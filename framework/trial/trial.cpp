#include "trial/trial.hpp"

#include <algorithm>
#include <utility>

#include "model/evaluate.hpp"
#include "model/start.hpp"
#include "settings/grid.hpp"
#include "store/folder.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "trial/task_guess.hpp"

namespace ssvm {
namespace {

std::string id_of(const Trial& trial, const std::set<std::string>& paths) {
  std::string decisive = fmt::format("{} {}\n", build_hash(own_file()), trial.corpus->content_hash);
  for (const auto& [plugin, record] : trial.plugins())
    decisive += fmt::format("{} {}\n", build_hash(plugin->file), record.identity());
  for (const auto& [key, value] : trial.settings) {
    if (!paths.contains(key) && key != "kernel.cache_mb") decisive += fmt::format("{}={}\n", key, to_text(value));
  }
  return short_id(hash(decisive));
}

/// Features that have the option `labelled` get the relations of a treebank with its heads.
bool asks_for_relations(const Point& point, const Registry& registry) {
  const auto is_labelled = [&](const Plugin& plugin) {
    if (plugin.features == nullptr || !plugin.declares("labelled")) return false;
    const PluginRecord given = point.options_for(plugin);
    return given.find("labelled") != nullptr && given.find("labelled")->text == "true";
  };
  return std::ranges::any_of(registry.plugins(), is_labelled);
}

}  // namespace

std::string short_id(std::uint64_t sum) { return fmt::format("{:016x}", sum).substr(0, 12); }

void Trial::start_from(const Model& earlier) {
  try {
    start = std::make_shared<Weights>(ssvm::start_from(earlier, *this));
  } catch (const InputError& error) {
    refuse("{}", spell_keys(error.what()));
  }
  std::uint64_t sum = hash(id);
  for (const Matrix* matrix : {&start->input, &start->intercept, &start->edge, &start->constant})
    sum = hash({reinterpret_cast<const char*>(matrix->values.data()), matrix->values.size() * sizeof(double)}, sum);
  if (const auto& normals = start->expansion) {
    const std::vector<double>& values = normals->support_vectors.value;
    sum = hash({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)}, sum);
  }
  id = short_id(sum);
}

Trial Resolver::resolve(Point& point) {
  TrialOptions options = point.options();
  if (experiment_.given_data) {
    options.train.reset();
    options.generator.reset();
  }
  options.has_relations = asks_for_relations(point, registry_);
  Source& source = source_for(options);
  const bool is_guessed = is_automatic(options.features);
  options.format = source.corpus->schema.format;
  if (is_guessed && !std::exchange(source.is_task_evident, true))
    blaming({"features"}, [&] { require_evident_task(*source.corpus, registry_); });
  const auto configure = [&](const Plugin& plugin) { return point.options_for(plugin); };
  Trial trial{source.preparer.prepare(options, configure), source.corpus};
  take_notes(trial, is_guessed, options.if_mismatch);
  static_cast<FitOptions&>(options) = trial.options;
  point.record(options);
  for (const auto& [plugin, record] : trial.plugins()) point.record(*plugin, record);
  trial.settings = point.settings;
  trial.id = id_of(trial, point.paths);
  return trial;
}

Resolver::Source& Resolver::source_for(const TrialOptions& options) {
  const Plugin* const named = registry_.find("features", options.features.name);
  const Schema told = named != nullptr ? schema_for(*named, {}) : Schema();
  const bool is_seeded = options.generator || options.fraction;
  const SourceKey identity(options, is_seeded ? options.seed : 0, told.has_label_sets, told.has_single_lines,
                           told.tags_tokens);
  if (const auto found = sources_.find(identity); found != sources_.end()) return found->second;
  const auto corpus = std::make_shared<const Corpus>(load_corpus(options, named, experiment_));
  return sources_.emplace(identity, Source{corpus, {registry_, corpus->splits}}).first->second;
}

void Resolver::take_notes(const Trial& trial, bool is_guessed, IfMismatch if_mismatch) {
  const auto note = [&](const Note& new_note) {
    if (std::ranges::count(notes_, new_note) == 0) notes_.push_back(new_note);
  };
  const Instance& features = trial.task->features();
  const std::size_t classes = features.outputs().has_items() ? 0 : features.fitted().labels.size();
  if (is_guessed)
    note(Note::remark("features.name = {}{}", features.plugin().name,
                      classes > 0 ? ", with " + count_of(classes, "class") : ""));
  if (noted_tasks_.insert(trial.task.get()).second) {
    if (const auto twins = near_twins(std::span(features.fitted().labels).first(classes)))
      note(Note::warning("{}: the labels {}", trial.corpus->train().source, *twins));
    const Profile& profile = trial.corpus->profile;
    std::ranges::for_each(doubts_on(profile, trial.corpus->train()), note);
    for (const auto& [split, examples] : trial.task->splits()) {
      if (split != "train")
        std::ranges::for_each(hold_against(profile, features, trial.task->encoding(), *examples, if_mismatch), note);
      std::ranges::for_each(notes_on(features, *examples), note);
    }
  }
  if (const auto unit = trial.task->unit_of_targets(); unit && !trial.options_of_parts.c) {
    note(Note::remark(
        "the target's standard deviation is {:.4g}; objective.c and loss.epsilon follow it unless they are set",
        *unit));
  }
  if (!trial.caveat.empty()) note(Note::remark("{}", spell_keys(trial.caveat)));
}

std::string selecting_metric(const TrialOptions& options, const std::vector<const Trial*>& trials) {
  std::vector<std::string> shared;
  for (const MetricKind& kind : metric_kinds(trials.front()->task->features(), trials.front()->task->train())) {
    const auto has_it = [&](const Trial* trial) {
      return std::ranges::count(metric_kinds(trial->task->features(), trial->task->train()), kind.name,
                                &MetricKind::name) > 0;
    };
    if (std::ranges::all_of(trials, has_it)) shared.push_back(kind.name);
  }
  // Losses of different kinds or scales cannot be compared.
  const auto loss_of = [](const Trial* trial) { return trial->options.loss.identity(); };
  const bool loss_is_swept = std::ranges::count(trials, loss_of(trials.front()), loss_of) < std::ssize(trials);
  const bool has_error = std::ranges::count(shared, "error") > 0;
  const std::string usual = shared.front() == "loss" && loss_is_swept && has_error ? "error" : shared.front();
  std::string select = lower_case(options.select.value_or(usual));
  if (std::ranges::count(shared, select) == 0) {
    reject({"select"}, "`select` is {}, but must be one of: {}", cite(select), join(shared));
  }
  return select;
}

void note_unused_keys(const Experiment& experiment, std::span<const Trial> trials, Notes& notes) {
  for (const Assignment* assignment : assignments_of(experiment)) {
    const auto uses_it = [&](const Trial& trial) { return trial.settings.contains(assignment->key); };
    if (has_word("data.if_missing data.if_mismatch evaluation.search evaluation.outer_folds", assignment->key) ||
        std::ranges::any_of(trials, uses_it))
      continue;
    const Note note = Note::warning("{}: no trial uses {}", assignment->origin, assignment->key);
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  }
}

Trial only_trial(const Experiment& experiment, const Registry& registry, Notes& notes) {
  check_keys(experiment, registry);
  Point point(experiment, grid_of(experiment).front().choices);
  if (point.options().outer_folds > 0) refuse("evaluation.outer_folds is for a sweep, and this is one fit");
  Trial trial = point.explaining([&] { return Resolver(experiment, registry, notes).resolve(point); });
  trial.settings[select_key] = point.explaining([&] { return selecting_metric(point.options(), {&trial}); });
  trial.settings["experiment.name"] = point.options().name.value_or(experiment.default_name);
  note_unused_keys(experiment, {&trial, 1}, notes);
  return trial;
}

}  // namespace ssvm
