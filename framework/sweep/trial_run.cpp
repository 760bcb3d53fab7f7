#include "sweep/trial_run.hpp"

#include <fmt/chrono.h>
#include <hwy/targets.h>

#include <algorithm>
#include <ctime>
#include <numeric>

#include "data/limits.hpp"
#include "host/scored_example.hpp"
#include "learners/referee.hpp"
#include "model/baseline.hpp"
#include "model/evaluate.hpp"
#include "model/heaviest.hpp"
#include "readers/names.hpp"
#include "settings/host_keys.hpp"
#include "store/checkpoint.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// Where Δ is only ever 0 or 1, both rescalings give the same constraints.
bool rescalings_coincide(const Problem& problem) {
  const auto is_zero_or_one = [](double loss) { return loss == 0 || loss == 1; };
  if (problem.features.has(SSVM_ITEMS)) return false;
  ScoredExample example(problem);
  for (std::size_t e = 0; e < problem.examples.size(); ++e) {
    const Shape& shape = problem.examples[e].shape;
    const bool by_mistakes = problem.loss.loss().by_mistakes != nullptr;
    if (!by_mistakes && shape.parts != 1) return false;
    example.select(e);
    const std::span losses(example.loss_table(by_mistakes ? SSVM_BY_MISTAKES : SSVM_PER_PART).data,
                           by_mistakes ? shape.parts + 1 : shape.states);
    if (!std::ranges::all_of(losses, is_zero_or_one)) return false;
  }
  return true;
}

/// Ids that are hashes say nothing, so the names of each label's heaviest features are kept.
FeatureNames names_of_heaviest(const Model& model, const Corpus& corpus) {
  if (!has_hashed_features(corpus.schema) || model.weights.expansion ||
      model.encoding.feature_ids != corpus.train().rows.ids())
    return {};
  std::vector<bool> is_wanted(model.weights.input.rows);
  for (const Subset& heaviest : heaviest_features(model.weights.input, limits::named_features)) {
    for (const std::size_t column : heaviest) is_wanted[column] = true;
  }
  return feature_names(corpus.train(), corpus.schema, is_wanted);
}

/// Calibration may cost a tenth of the searches that training did.
std::uint64_t calls_to_spare(const Summary& summary) { return 100 + summary.oracle_calls / 10; }

}  // namespace

TrialRecord blank_record(const Trial& trial) {
  const Task& task = *trial.task;
  TrialRecord record;
  record.id = trial.id;
  record.settings = trial.settings;
  record.settings.erase(variant_key);
  record.metric_kinds = metric_kinds(task.features());
  record.facts = {{"structure", task.features().layout().structure},
                  {"examples", static_cast<double>(task.train().size())},
                  {"features", static_cast<double>(task.encoding().feature_ids.size())},
                  {"labels", static_cast<double>(task.features().fitted().labels.size())}};
  const LabelKind kind = label_kind(task.features());
  record.facts["lines_have_labels"] = flag(kind == LabelKind::classes || kind == LabelKind::chunk_tags);
  record.facts["single_lines"] = flag(task.train().size() == task.train().data().lines());
  const std::int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  record.provenance = {{"program", fmt::format("ssvm {} (build {:016x})", SSVM_VERSION, build_hash(own_file()))},
                       {"compiler", __VERSION__},
                       {"instructions", hwy::TargetName(targets & -targets)},
                       {"started", fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(std::time(nullptr)))},
                       {"data", fmt::format("content hash {:016x}", trial.corpus->content_hash)}};
  for (const Plugin* plugin : {&task.features().plugin(), &trial.loss->plugin(), &trial.oracle->plugin()}) {
    record.provenance[plugin->kind] =
        fmt::format("{} {} (build {:016x})", plugin->name, plugin->version, build_hash(plugin->file));
  }
  if (trial.start) record.provenance["start"] = "an earlier model";
  return record;
}

TrialRun::TrialRun(const Trial& trial, std::filesystem::path file, KernelMemory& memory)
    : trial_(trial),
      file_(std::move(file)),
      kernel_cache_(memory.cache_for(trial)),
      result_{blank_record(trial), {}, {}} {
  for (std::size_t repeat = 0; trial.folds > 0 && repeat < trial.repeats; ++repeat) {
    const std::uint64_t seed = repeat == 0 ? trial.options.seed : hash(std::to_string(repeat), trial.options.seed);
    std::ranges::move(make_folds(groups_of(trial.task->train().data()), trial.task->strata(), trial.folds, seed),
                      std::back_inserter(folds_));
  }
  fits_.resize(1 + folds_.size());
  fold_predictions_.resize(folds_.size());
  fold_choices_.resize(folds_.size());
}

void TrialRun::run_fit(std::size_t fit, Control control) {
  CheckpointFile checkpoints(file_, fit, trial_.id);
  // Ranks that share a fit each hold a part of its state.
  if (!file_.empty() && control.share.count == 1) control.checkpoints = &checkpoints;
  // A fold must not start from a model that has seen what it holds out.
  if (fit == 0) control.start = trial_.start.get();
  // A fold that is scaled on its own has other rows.
  if (fit == 0 || !trial_.task->scales_each_fold()) control.kernel_cache = kernel_cache_;
  const auto record = [&](const char* outcome, const std::string& reason) {
    fits_[fit] = {{}, outcome, reason, 0, {}};
  };
  try {
    // Processes that share the trial must all begin each fit, and learn of a signal together.
    if (fit > 0 && control.share.count == 1) control.cancellation.check();
    fit == 0 ? fit_whole(control) : fit_fold(fit - 1, control);
  } catch (const Cancelled&) {
    record(status::interrupted, cut_short);
  } catch (const std::bad_alloc&) {
    record(status::failed, out_of_memory);
    fits_[fit].is_worth_retrying = true;
  } catch (const std::overflow_error& error) {
    record(status::failed, fmt::format("{}; {}", error.what(), scaling_advice));
  } catch (const std::exception& error) {
    record(status::failed, error.what());
  }
}

void TrialRun::fit_whole(const Control& control) {
  Fit fit = trial_.fit(control);
  if (!control.share.is_leader()) return;
  Summary& summary = fit.summary;
  if (summary.status != status::interrupted && !completes([&] { measure(fit, control.cancellation); })) {
    summary.status = status::interrupted;
    summary.reason = cut_short;
  }
  Settings& facts = result_.record.facts;
  if (fit.model.weights.expansion) facts["support_vectors"] = static_cast<double>(fit.model.weights.input.rows);
  facts["rescalings_coincide"] = rescalings_coincide(trial_.problem(trial_.task->train())) ? 1.0 : 0.0;
  FeatureNames names = names_of_heaviest(fit.model, *trial_.corpus);
  result_.model = StoredModel{std::move(fit.model), trial_.corpus->schema, std::move(names)};
  fits_[0] = std::move(summary);
}

void TrialRun::measure(const Fit& fit, const Cancellation& cancellation) {
  const Model& model = fit.model;
  const bool calibrates = !folds_.empty() || trial_.task->splits().contains("validation");
  for (const auto& [split, data] : trial_.task->splits()) {
    const bool is_held_out = split != "train";
    const Problem problem = trial_.problem(*data, cancellation);
    Predictions predictions =
        is_held_out ? evaluate(problem, model, data->data().all())
                    : evaluate(problem, model, data->data().all(), Spelling::if_possible, fit.input_scores);
    record_metrics(split, predictions);
    if (predictions.no_output > 0) {
      remarks_.push_back(fmt::format("the oracle found no output for {} of the {} {} examples", predictions.no_output,
                                     predictions.size(), split));
    }
    if (is_held_out) result_.held_out[split] = std::move(predictions);
    if (is_held_out && calibrates)
      choices_[split] = sample_choices(trial_.problem(*data, cancellation), model, data->data().all(), 1,
                                       calls_to_spare(fit.summary));
  }
}

void TrialRun::record_metrics(const std::string& split, const Predictions& predictions) {
  for (const auto& [name, value] : Measurer(predictions, result_.record.metric_kinds).all())
    result_.record.metrics[split][name] = value;
}

void TrialRun::fit_fold(std::size_t fold, const Control& control) {
  const auto examples = trial_.task->scaled_for(folds_[fold].train);
  Fit fit = trial_.fit(*examples, folds_[fold].train, control);
  if (control.share.is_leader() && fit.summary.status != status::interrupted) {
    fold_predictions_[fold] =
        evaluate(trial_.problem(*examples, control.cancellation), fit.model, folds_[fold].held_out);
    fold_choices_[fold] =
        sample_choices(trial_.problem(*examples, control.cancellation), fit.model, folds_[fold].held_out,
                       1 / static_cast<double>(folds_.size()), calls_to_spare(fit.summary));
  }
  fits_[1 + fold] = std::move(fit.summary);
}

/// Puts each example's held-out prediction in its place in the training set.
void TrialRun::pool_folds(std::size_t repeat) {
  TrialRecord& record = result_.record;
  const std::size_t metrics = std::ranges::count(record.metric_kinds, false, &MetricKind::is_pooled);
  const Dataset& data = trial_.task->train().data();
  Predictions& pooled = result_.held_out[cv_split(repeat)];
  pooled = {
      std::vector<Ratio>(data.size() * metrics), data.example_start,        std::vector<std::string>(data.lines()),
      std::vector<std::string>(data.lines()),    fold_predictions_[0].kind, fold_predictions_[0].labels};
  pooled.scores.resize(fold_predictions_[0].scores.empty() ? 0 : data.size());
  for (std::size_t f = repeat * trial_.folds; f < (repeat + 1) * trial_.folds; ++f) {
    const Predictions& part = fold_predictions_[f];
    for (const auto& [name, value] : Measurer(part, record.metric_kinds).all())
      record.fold_metrics[name].push_back(value);
    for (std::size_t i = 0; const std::size_t e : folds_[f].held_out) {
      const std::size_t lines = part.example_start[i + 1] - part.example_start[i];
      std::copy_n(&part.ratios[i * metrics], metrics, &pooled.ratios[e * metrics]);
      std::copy_n(&part.predicted[part.example_start[i]], lines, &pooled.predicted[data.example_start[e]]);
      std::copy_n(&part.truth[part.example_start[i]], lines, &pooled.truth[data.example_start[e]]);
      if (!part.scores.empty()) pooled.scores[e] = part.scores[i];
      ++i;
    }
  }
  for (const auto& [name, value] : Measurer(pooled, record.metric_kinds).all()) {
    std::vector<double>& values = record.repeat_metrics[name];
    values.push_back(value);
    record.metrics["cv"][name] = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  }
}

/// The model's own held-out choices are preferred to those of its folds. It is judged on the test set, if there is one.
void TrialRun::calibrate() {
  for (const ChoiceSample& part : fold_choices_) choices_["cv"].add(part);
  const std::string source = choices_.contains("validation") ? "validation" : "cv";
  const Calibration calibration = Calibration::fit(choices_[source]);
  if (calibration.empty() || !result_.model) return;
  result_.model->calibration = calibration;
  const std::string judge = choices_["test"].size() > 0 ? "test" : source;
  result_.record.reliability = calibration.reliability_on(choices_[judge]);
  result_.record.facts["reliability_split"] = judge;
}

void TrialRun::note_short_folds() {
  const auto folds = std::span(fits_).subspan(1);
  const auto first = std::ranges::find(folds, status::stopped, &Summary::status);
  if (first == folds.end()) return;
  result_.record.facts["stopped_folds"] =
      static_cast<double>(std::ranges::count(folds, status::stopped, &Summary::status));
  std::string& reason = result_.record.summary.reason;
  const std::string fold = fmt::format("fold {} stopped short", 1 + (first - folds.begin()));
  reason = reason.empty() ? fold + ": " + first->reason : reason + "; " + fold + " too";
}

TrialResult TrialRun::finish() && {
  for (Summary& fit : fits_) fit.reason = spell_keys(fit.reason);
  Summary& summary = result_.record.summary = fits_[0];
  const auto first_with = [&](const char* outcome) { return std::ranges::find(fits_, outcome, &Summary::status); };
  if (const auto failure = first_with(status::failed); failure != fits_.end()) {
    const std::string where = failure == fits_.begin() ? "" : fmt::format("in fold {}: ", failure - fits_.begin());
    summary = {{}, status::failed, where + failure->reason, 0, {}, failure->is_worth_retrying};
    result_.record.metrics.clear();
    return {std::move(result_.record), {}, {}};
  }
  if (const auto cut = first_with(status::interrupted); cut != fits_.end()) {
    std::tie(summary.status, summary.reason) = std::tie(cut->status, cut->reason);
    return std::move(result_);
  }
  for (std::size_t repeat = 0; !folds_.empty() && repeat < trial_.repeats; ++repeat) pool_folds(repeat);
  note_short_folds();
  calibrate();
  std::map<std::string, double> losses;
  for (const auto& [split, metrics] : result_.record.metrics) losses[split] = metrics.number("loss");
  if (const auto warning = warn_of_constant(trial_, summary, losses)) remarks_.push_back(spell_keys(*warning));
  if (!remarks_.empty()) result_.record.facts["warning"] = join(remarks_, "; ");
  return std::move(result_);
}

TrialResult run_trial(const Trial& trial, const Control& control, const std::filesystem::path& file) {
  KernelMemory memory;
  TrialRun run(trial, file, memory);
  parallel_jobs(run.fit_count(), [&](std::size_t fit) { run.run_fit(fit, control); });
  return std::move(run).finish();
}

void discard_checkpoints(const Trial& trial, const Summary& result, const std::filesystem::path& file) {
  if (result.status == status::interrupted || result.is_worth_retrying) return;
  for (std::size_t fit = 0; fit <= trial.folds * trial.repeats; ++fit) CheckpointFile::remove(file, fit);
}

}  // namespace ssvm
