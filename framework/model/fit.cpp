#include "model/fit.hpp"

#include <algorithm>

#include "host/scored_example.hpp"
#include "model/baseline.hpp"
#include "model/evaluate.hpp"
#include "scoring/kernels/kernel_cache.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

/// Where Δ is only ever 0 or 1, both rescalings give the same constraints.
bool rescalings_coincide(const Problem& problem) {
  const auto is_zero_or_one = [](double loss) { return loss == 0 || loss == 1; };
  if (problem.features.outputs().has_items()) return false;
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

void add_held_out_metrics(const Training& training, const Model& model, Bounds& point) {
  const Task& task = *training.task;
  for (const auto& [split, member] : held_out_columns) {
    if (!task.splits().contains(split)) continue;
    const Examples& examples = *task.splits().at(split);
    const Predictions predictions = evaluate(training.problem(examples), model, examples.data().all());
    const auto metrics = Measurer(predictions, metric_kinds(task.features(), predictions)).all();
    if (const auto found = metrics.find(training.traced_metric()); found != metrics.end())
      point.*member = found->second;
  }
}

/// What `work` returns, or else the summary of what it has thrown.
template <class Work>
Summary attempt(const Work& work) {
  try {
    return work();
  } catch (const Cancelled&) {
    return Summary::ended_by(Cause::signal);
  } catch (const std::bad_alloc& error) {
    return {.status = status::failed, .reason = cause_of(error), .is_worth_retrying = true};
  } catch (const std::overflow_error& error) {
    return {.status = status::failed, .reason = fmt::format("{}; {}", error.what(), scaling_advice)};
  } catch (const std::exception& error) {
    return {.status = status::failed, .reason = error.what()};
  }
}

}  // namespace

FitResult fit(const Training& training, const Control& control, const OpenCheckpoints& open_checkpoints) {
  Fitting fitting(training, shared_kernel_cache(training), open_checkpoints);
  const auto run = [&](std::size_t fit) { fitting.run(fit, control); };
  if (control.share.count == 1) {
    parallel_jobs(fitting.fit_count(), run);
    return std::move(fitting).finish();
  }
  // Processes that share the examples must make the same fits in the same order.
  for (std::size_t fit = 0; fit < fitting.fit_count(); ++fit) run(fit);
  return control.share.is_leader() ? std::move(fitting).finish() : FitResult();
}

std::shared_ptr<KernelCache> shared_kernel_cache(const Training& training) {
  const SpaceOptions space = training.options.space();
  const Rows& rows = training.task->train().inputs().input.rows;
  if (space.kernel.kind == Kernel::Kind::linear || !are_worth_keeping(rows)) return nullptr;
  return kernel_cache_for(space.kernel, rows, rows.count(), space.cache_bytes);
}

Fitting::Fitting(const Training& training, std::shared_ptr<KernelCache> kernel_cache, OpenCheckpoints open_checkpoints)
    : training_(training),
      kernel_cache_(std::move(kernel_cache)),
      kept_values_(training.options.kernel_function),
      open_checkpoints_(std::move(open_checkpoints)),
      cross_validation_(training),
      summaries_(1 + cross_validation_.folds().size()) {}

void Fitting::run(std::size_t fit, Control control) {
  // Processes that share a fit each hold only a part of its state.
  const bool keeps_checkpoints = open_checkpoints_ && control.share.count == 1;
  const std::unique_ptr<Checkpoints> checkpoints = keeps_checkpoints ? open_checkpoints_(fit) : nullptr;
  control.checkpoints = checkpoints.get();
  summaries_[fit] = attempt([&] {
    training_.tabulate_kernel(control.cancellation);
    training_.require_definite_kernel();
    return fit == 0 ? run_whole(control) : run_fold(fit - 1, control);
  });
}

Summary Fitting::run_whole(Control control) {
  const Examples& examples = training_.task->train();
  control.start = training_.start.get();
  control.kernel_values = {kernel_cache_, &examples.inputs().input, examples.data().all()};
  const bool is_traced = training_.options.trace.value_or(false);
  if (is_traced) {
    control.measure = [&](Weights weights, Bounds& point) {
      add_held_out_metrics(training_, training_.model_of(std::move(weights)), point);
    };
  }
  Fit fit = training_.fit(control);
  if (!control.share.is_leader()) return {};
  Summary& summary = fit.summary;
  if (summary.status != status::interrupted && !completes([&] { measure(fit, control.cancellation); })) {
    summary.end(Cause::signal);
  }
  if (is_traced && summary.status != status::interrupted && !summary.trace.empty())
    add_held_out_metrics(training_, fit.model, summary.trace.back());
  result_.assessment.rescalings_coincide = rescalings_coincide(training_.problem(examples));
  result_.model = std::move(fit.model);
  return std::move(summary);
}

/// A fold never takes the training's start, which may have seen what the fold holds out.
Summary Fitting::run_fold(std::size_t fold, Control control) {
  // Processes that share the examples must all begin each fit, and learn of a signal together.
  if (control.share.count == 1) control.cancellation.check();
  const Task& task = *training_.task;
  if (!task.are_rows_fitted())
    control.kernel_values = {kernel_cache_, &task.train().inputs().input, cross_validation_.folds()[fold].train};
  return cross_validation_.run(fold, control);
}

void Fitting::measure(const Fit& fit, const Cancellation& cancellation) {
  const Task& task = *training_.task;
  const bool calibrates =
      !fit.model.has_marginals && (training_.options.folds > 0 || task.splits().contains("validation"));
  Assessment& assessment = result_.assessment;
  for (const auto& [split, examples] : task.splits()) {
    const Problem problem = training_.problem(*examples, cancellation);
    const Subset all = examples->data().all();
    const bool is_held_out = split != "train";
    Predictions predictions = is_held_out ? evaluate(problem, fit.model, all)
                                          : evaluate(problem, fit.model, all, Spelling::if_possible, fit.input_scores);
    assessment.metrics[split] = Measurer(predictions, metric_kinds(task.features(), predictions)).all();
    if (predictions.no_output > 0) {
      assessment.warnings.push_back(fmt::format("the oracle found no output for {} of the {} {} examples",
                                                predictions.no_output, predictions.size(), split));
    }
    if (is_held_out) assessment.held_out[split] = std::move(predictions);
    if (is_held_out && calibrates) choices_[split] = sample_choices(problem, fit.model, 1, fit.summary);
  }
}

/// The model's own held-out choices are preferred to those of its folds. It is judged on the test set, if there is one.
void Fitting::calibrate(Model& model) {
  choices_["cv"] = cross_validation_.choices();
  const std::string source = choices_.contains("validation") ? "validation" : "cv";
  model.calibration = Calibration::fit(choices_[source]);
  if (model.calibration.empty()) return;
  Assessment& assessment = result_.assessment;
  assessment.reliability_split = choices_["test"].size() > 0 ? "test" : source;
  assessment.reliability = model.calibration.reliability_on(choices_[assessment.reliability_split]);
}

void Fitting::note_stopped_folds() {
  const std::vector<Summary>& folds = result_.assessment.folds;
  const auto first = std::ranges::find(folds, status::stopped, &Summary::status);
  if (first == folds.end()) return;
  std::string& reason = result_.summary.reason;
  const std::string fold = fmt::format("fold {} stopped short", 1 + (first - folds.begin()));
  reason = reason.empty() ? fold + ": " + first->reason : reason + "; " + fold + " too";
}

FitResult Fitting::finish() && {
  const auto first_with = [&](const char* outcome) { return std::ranges::find(summaries_, outcome, &Summary::status); };
  if (const auto failure = first_with(status::failed); failure != summaries_.end()) {
    const std::ptrdiff_t fold = failure - summaries_.begin();
    if (fold > 0) failure->reason = fmt::format("in fold {}: {}", fold, failure->reason);
    return {.summary = *failure};
  }
  Summary& summary = result_.summary = summaries_.front();
  if (first_with(status::interrupted) != summaries_.end() || !result_.model) {
    summary.end(Cause::signal);
    return std::move(result_);
  }

  Assessment& assessment = result_.assessment;
  assessment.folds.assign(summaries_.begin() + 1, summaries_.end());
  cross_validation_.assess(assessment);
  calibrate(*result_.model);
  note_stopped_folds();
  std::map<std::string, double> losses;
  for (const auto& [split, metrics] : assessment.metrics) losses[split] = metrics.at("loss");
  if (const auto warning = warn_of_constant(training_, summary, losses)) assessment.warnings.push_back(*warning);
  return std::move(result_);
}

}  // namespace ssvm
