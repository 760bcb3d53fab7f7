#include "trial/result.hpp"

#include <fmt/chrono.h>
#include <hwy/targets.h>

#include <algorithm>
#include <ctime>

#include "model/evaluate.hpp"
#include "settings/host_keys.hpp"
#include "store/checkpoint.hpp"
#include "store/folder.hpp"
#include "support/text.hpp"
#include "trial/stored_model.hpp"

namespace ssvm {
namespace {

void record_facts(const FitResult& fit, Settings& facts) {
  const Assessment& assessment = fit.assessment;
  if (!fit.model) return;
  if (const auto& expansion = fit.model->weights.expansion; expansion && expansion->kernel.kind != Kernel::Kind::linear)
    facts["support_vectors"] = static_cast<double>(fit.model->weights.input.rows);
  facts["rescalings_coincide"] = flag(assessment.rescalings_coincide);
  if (!assessment.reliability_split.empty()) facts["reliability_split"] = assessment.reliability_split;
  if (const auto stopped = std::ranges::count(assessment.folds, status::stopped, &Summary::status); stopped > 0)
    facts["stopped_folds"] = static_cast<double>(stopped);
  double widest_gap = 0;
  for (const Summary& fold : assessment.folds) {
    if (fold.has_fallen_short()) widest_gap = std::max(widest_gap, std::isnan(fold.gap()) ? 1 : fold.gap());
  }
  if (widest_gap > 0) facts["widest_fold_gap"] = widest_gap;
  if (!assessment.warnings.empty()) facts["warning"] = spell_keys(join(assessment.warnings, "; "));
}

bool is_finished(const Summary& summary) {
  return summary.status != status::interrupted && summary.status != status::failed;
}

/// Without both objectives, the fit that has come further is taken to be better.
bool is_ahead(const Summary& one, const Summary& other) {
  const bool are_comparable = !std::isnan(one.primal) && !std::isnan(other.primal);
  return are_comparable ? one.primal < other.primal : one.passes > other.passes;
}

std::optional<TrialResult> better_result_in(const std::filesystem::path& file, const TrialResult& result) try {
  const Summary& summary = result.record.summary;
  if (result.model && !summary.is_cut_short()) return std::nullopt;
  const TrialRecord earlier = load_record(file);
  if (earlier.id != result.record.id || (result.model && !is_ahead(earlier.summary, summary))) return std::nullopt;
  // A trial that has come to its end must be stored with its metrics, which an unfinished one may lack.
  if (summary.status == status::stopped && !is_finished(earlier.summary)) return std::nullopt;
  return load_trial(file);
} catch (const InputError&) {
  return std::nullopt;  // there is no model
}

}  // namespace

TrialRecord blank_record(const Trial& trial) {
  const Task& task = *trial.task;
  TrialRecord record;
  record.id = trial.id;
  record.settings = trial.settings;
  record.settings.erase(variant_key);
  record.metric_kinds = metric_kinds(task.features(), task.train());
  record.facts = {{"structure", task.features().layout().structure},
                  {"examples", static_cast<double>(task.train().size())},
                  {"features", static_cast<double>(task.encoding().feature_ids.size())},
                  {"labels", static_cast<double>(task.features().fitted().labels.size())}};
  if (trial.options.trace.value_or(false)) record.facts["traced_metric"] = trial.traced_metric();
  const LabelKind kind = label_kind(task.features(), task.train());
  record.facts["lines_have_labels"] = flag(kind == LabelKind::classes || kind == LabelKind::chunk_tags);
  record.facts["single_lines"] = flag(task.train().size() == task.train().data().lines());
  const std::int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  record.provenance = {{"program", fmt::format("ssvm {} (build {:016x})", SSVM_VERSION, build_hash(own_file()))},
                       {"compiler", __VERSION__},
                       {"instructions", hwy::TargetName(targets & -targets)},
                       {"started", fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(std::time(nullptr)))},
                       {"data", fmt::format("content hash {:016x}", trial.corpus->content_hash)}};
  for (const auto& [plugin, options] : trial.plugins()) {
    const std::string earlier =
        record.provenance.contains(plugin->kind) ? record.provenance.text(plugin->kind) + " + " : "";
    record.provenance[plugin->kind] =
        fmt::format("{}{} {} (build {:016x})", earlier, plugin->name, plugin->version, build_hash(plugin->file));
  }
  if (trial.start) record.provenance["start"] = "an earlier model";
  return record;
}

OpenCheckpoints checkpoints_beside(const std::filesystem::path& file, const Trial& trial) {
  if (file.empty()) return nullptr;
  return [file, id = trial.id](std::size_t fit) { return std::make_unique<CheckpointFile>(file, fit, id); };
}

TrialResult result_of(const Trial& trial, FitResult fit) {
  Assessment& assessment = fit.assessment;
  TrialResult result{blank_record(trial), {}, std::move(assessment.held_out)};
  TrialRecord& record = result.record;
  record_facts(fit, record.facts);
  record.summary = std::move(fit.summary);
  record.summary.reason = spell_keys(record.summary.reason);
  for (const auto& [split, values] : assessment.metrics) record.metrics[split].insert(values.begin(), values.end());
  record.fold_metrics = std::move(assessment.fold_metrics);
  record.repeat_metrics = std::move(assessment.repeat_metrics);
  record.reliability = std::move(assessment.reliability);
  if (fit.model) result.model = model_to_store(std::move(*fit.model), trial);
  return result;
}

TrialResult run_trial(const Trial& trial, const Control& control, const std::filesystem::path& file) {
  return result_of(trial, fit(trial, control, checkpoints_beside(file, trial)));
}

bool store_result(const std::filesystem::path& file, TrialResult& result) {
  std::optional<TrialResult> earlier = better_result_in(file, result);
  const Summary latest = result.record.summary;
  if (earlier) result = std::move(*earlier);
  if (Summary& summary = result.record.summary; earlier && !is_finished(latest)) {
    summary.status = latest.status;
    summary.reason = latest.reason;
    summary.is_worth_retrying = latest.is_worth_retrying;
    if (latest.status == status::failed) result.record.metrics.clear();
  }
  save_trial(file, result);
  return earlier.has_value();
}

void discard_checkpoints(const Trial& trial, const Summary& result, const std::filesystem::path& file) {
  if (result.status == status::interrupted || result.is_worth_retrying) return;
  for (std::size_t fit = 0; fit <= trial.options.folds * trial.options.repeats; ++fit)
    CheckpointFile::remove(file, fit);
}

}  // namespace ssvm
