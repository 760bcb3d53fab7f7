#include "model/cross_validation.hpp"

#include <algorithm>
#include <numeric>
#include <ssvm/labels.hpp>

#include "model/evaluate.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

std::vector<std::string> names_of_ratios(const Task& task) {
  std::vector<std::string> names;
  for (const MetricKind& kind : metric_kinds(task.features(), task.train())) {
    if (!kind.is_pooled) names.push_back(kind.name);
  }
  return names;
}

/// A fold may have met 1.0 before 1.
void respell_numbers(std::vector<std::string>& texts, const std::vector<std::string>& names) {
  const Labels labels = Labels::of_distinct(names);
  if (!labels.are_numbers()) return;
  for (std::string& text : texts) {
    std::vector<std::string> members = members_of(text);
    for (std::string& member : members) {
      if (const std::int32_t index = labels.find(member); index != SSVM_UNSEEN) member = labels[index];
    }
    text = set_of(members);
  }
}

/// Numbers the labels of a fold's choices as the whole does.
ChoiceSample in_terms_of(const Instance& whole, const Instance& fold, ChoiceSample sample) {
  const Labels labels = Labels::of_distinct(whole.fitted().labels);
  std::vector<std::int32_t> numbers;
  for (const std::string& name : fold.fitted().labels) numbers.push_back(std::max(labels.find(name), no_label));
  for (std::int32_t& label : sample.labels) label = label == no_label ? no_label : numbers[label];
  return sample;
}

/// A fold may lack some labels, and so have other metrics. This gives its predictions those of the whole.
Predictions in_terms_of(const Task& whole, const Task& fold, Predictions predictions) {
  const std::vector<std::string> wanted = names_of_ratios(whole);
  const std::vector<std::string> given = names_of_ratios(fold);
  std::vector<Ratio> ratios(predictions.size() * wanted.size());
  for (std::size_t m = 0; m < wanted.size(); ++m) {
    const std::size_t source = std::ranges::find(given, wanted[m]) - given.begin();
    if (source == given.size()) continue;
    for (std::size_t e = 0; e < predictions.size(); ++e)
      ratios[e * wanted.size() + m] = predictions.ratios[e * given.size() + source];
  }
  predictions.ratios = std::move(ratios);
  predictions.kind = label_kind(whole.features(), whole.train());
  predictions.labels = whole.features().fitted().labels;
  if (predictions.labels.size() != 2) predictions.scores.clear();
  if (predictions.labels != fold.features().fitted().labels) {
    respell_numbers(predictions.predicted, predictions.labels);
    respell_numbers(predictions.truth, predictions.labels);
  }
  return predictions;
}

}  // namespace

CrossValidation::CrossValidation(const Training& training) : training_(training) {
  const FitOptions& options = training.options;
  if (options.folds == 0) return;
  const std::vector<Subset> groups = groups_of(training.task->train().data());
  for (std::size_t repeat = 0; repeat < options.repeats; ++repeat) {
    const std::uint64_t seed = repeat == 0 ? options.seed : hash(std::to_string(repeat), options.seed);
    std::ranges::move(make_folds(groups, training.task->strata(), options.folds, seed), std::back_inserter(folds_));
  }
  predictions_.resize(folds_.size());
  choices_.resize(folds_.size());
}

Summary CrossValidation::run(std::size_t fold, const Control& control) {
  const Training part = training_.on_only(folds_[fold].train);
  Fit fit = part.fit(control);
  if (!control.share.is_leader() || fit.summary.status == status::interrupted) return std::move(fit.summary);

  const Instance& features = part.task->features();
  const Examples held_out(features, std::make_shared<Dataset>(training_.data_of(folds_[fold].held_out)),
                          &part.task->encoding());
  const Problem problem = part.problem(held_out, control.cancellation);
  predictions_[fold] = in_terms_of(*training_.task, *part.task, evaluate(problem, fit.model, held_out.data().all()));
  if (fit.model.has_marginals) return std::move(fit.summary);
  const double share = 1 / static_cast<double>(folds_.size());
  choices_[fold] =
      in_terms_of(training_.task->features(), features, sample_choices(problem, fit.model, share, fit.summary));
  return std::move(fit.summary);
}

/// Puts each example's held-out prediction in its place in the training set.
Predictions CrossValidation::pooled(std::size_t repeat) const {
  const Dataset& data = training_.task->train().data();
  const std::size_t metrics = names_of_ratios(*training_.task).size();
  const Predictions& first = predictions_.front();
  Predictions all{.ratios = std::vector<Ratio>(data.size() * metrics),
                  .example_start = data.example_start,
                  .predicted = std::vector<std::string>(data.lines()),
                  .truth = std::vector<std::string>(data.lines()),
                  .kind = first.kind,
                  .labels = first.labels,
                  .scores = std::vector<double>(first.scores.empty() ? 0 : data.size())};
  const std::size_t count = training_.options.folds;
  for (std::size_t f = repeat * count; f < (repeat + 1) * count; ++f) {
    const Predictions& part = predictions_[f];
    for (std::size_t i = 0; i < part.size(); ++i) {
      const std::size_t e = folds_[f].held_out[i];
      const std::size_t lines = part.example_start[i + 1] - part.example_start[i];
      std::copy_n(&part.ratios[i * metrics], metrics, &all.ratios[e * metrics]);
      std::copy_n(&part.predicted[part.example_start[i]], lines, &all.predicted[data.example_start[e]]);
      std::copy_n(&part.truth[part.example_start[i]], lines, &all.truth[data.example_start[e]]);
      if (!all.scores.empty()) all.scores[e] = part.scores.at(i);
    }
  }
  return all;
}

void CrossValidation::assess(Assessment& assessment) const {
  if (folds_.empty()) return;
  const std::vector<MetricKind> kinds = metric_kinds(training_.task->features(), training_.task->train());
  for (const Predictions& part : predictions_) {
    for (const auto& [name, value] : Measurer(part, kinds).all()) assessment.fold_metrics[name].push_back(value);
  }
  for (std::size_t repeat = 0; repeat < training_.options.repeats; ++repeat) {
    const Predictions& all = assessment.held_out[cv_split(repeat)] = pooled(repeat);
    for (const auto& [name, value] : Measurer(all, kinds).all()) assessment.repeat_metrics[name].push_back(value);
  }
  for (const auto& [name, values] : assessment.repeat_metrics)
    assessment.metrics["cv"][name] = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

ChoiceSample CrossValidation::choices() const {
  ChoiceSample all;
  for (const ChoiceSample& part : choices_) all.add(part);
  return all;
}

}  // namespace ssvm
