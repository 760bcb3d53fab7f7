#include "model/evaluate.hpp"

#include <algorithm>
#include <ssvm/chunks.hpp>

#include "search/search.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

void measure(ScoredExample& example, ConstOutput y, Ratio* ratios) {
  const Instance& features = example.problem().features;
  const Instance& loss = example.problem().loss;
  const ssvm_query& query = example.query();
  const bool is_scores = features.has(SSVM_PREDICTS_SCORES);
  if (features.features().measure != nullptr && features.layout().metric_count > 0) {
    features.call(features.features().measure, &query.task, &query.scores, is_scores ? nullptr : y.data(), ratios);
  }
  ratios += features.layout().metric_count;
  if (is_scores) {
    ratios[0].denominator = 1;
    loss.call(loss.loss().of_scores, &query.task, &query.scores, &ratios[0].numerator);
  } else if (!y.empty()) {
    ratios[0] = {example.loss(y), 1};
    ratios[1] = {static_cast<double>(example.task().mistakes(y)), static_cast<double>(y.size())};
  }
}

bool states_are_labels(const Instance& features, const ssvm_case& task) {
  return task.shape.parts == task.example->lines && task.shape.states <= features.fitted().labels.size();
}

bool picks_one_of_two(const Instance& features) {
  return features.fitted().labels.size() == 2 && features.layout().structure == std::string_view("choice") &&
         label_kind(features) == LabelKind::classes && !features.has(SSVM_NO_POTENTIALS);
}

/// One label for each of the example's lines.
void spell(const ScoredExample& example, ConstOutput y, std::span<std::string> lines) {
  const Instance& features = example.problem().features;
  if (features.features().spell == nullptr) {
    const std::vector<std::string>& labels = features.fitted().labels;
    if (!states_are_labels(features, example.query().task))
      features.blame("its states are not labels, so it must define spell()");
    for (std::size_t line = 0; line < lines.size(); ++line) {
      if (y[line] != SSVM_UNSEEN) lines[line] = labels[y[line]];
    }
    return;
  }
  if (std::ranges::count(y, SSVM_UNSEEN) > 0) return;
  ssvm_sink sink{};
  sink.host = &lines;
  sink.text = [](void* host, const char* text) {
    auto& left = *static_cast<std::span<std::string>*>(host);
    if (left.empty()) return;
    left.front() = text;
    left = left.subspan(1);
  };
  features.call(features.features().spell, &example.query().task, y.data(), &sink);
}

void write_labels(const ScoredExample& example, ConstOutput y, std::span<std::string> predicted,
                  std::span<std::string> truth) {
  const Case task = example.task();
  if (!truth.empty()) std::copy_n(task.example.labels, truth.size(), truth.begin());
  if (example.problem().features.has(SSVM_PREDICTS_SCORES)) {
    const Table scores = Scores(example.query().scores).input;
    for (std::size_t line = 0; line < predicted.size(); ++line) predicted[line] = fmt::format("{}", scores(line, 0));
    return;
  }
  spell(example, y, predicted);
  if (!truth.empty()) spell(example, task.truth, truth);  // as the training file spells it
}

}  // namespace

LabelKind label_kind(const Instance& features) {
  const bool has_single_lines = features.features().single_lines != 0;
  if (features.has(SSVM_PREDICTS_SCORES)) return has_single_lines ? LabelKind::numbers : LabelKind::other;
  if (features.features().spell != nullptr) {
    return has_single_lines && features.layout().structure == std::string_view("label-set") ? LabelKind::sets
                                                                                            : LabelKind::other;
  }
  return !has_single_lines && chunks::are_tags(features.fitted().labels) ? LabelKind::chunk_tags : LabelKind::classes;
}

std::vector<MetricKind> metric_kinds(const Instance& features) {
  std::vector<MetricKind> kinds;
  for (const Metric& metric : std::span(features.layout().metrics, features.layout().metric_count)) {
    kinds.push_back({metric.name, metric.higher_is_better != 0, metric.root != 0});
  }
  kinds.push_back({"loss"});
  if (!features.has(SSVM_PREDICTS_SCORES)) kinds.push_back({"error"});
  for (MetricKind& pooled :
       pooled_metrics(label_kind(features), features.fitted().labels.size(), picks_one_of_two(features))) {
    if (std::ranges::count(kinds, pooled.name, &MetricKind::name) == 0) kinds.push_back(std::move(pooled));
  }
  return kinds;
}

Predictions evaluate(const Problem& problem, const Model& model, const Subset& examples, Spelling spelling) {
  const bool labelled = problem.examples.data().labelled;
  const Instance& features = problem.features;
  const std::size_t metric_count = std::ranges::count(metric_kinds(features), false, &MetricKind::is_pooled);
  const auto is_plain = [&](std::size_t e) { return states_are_labels(features, problem.examples[e]); };
  const bool spells = spelling == Spelling::required || features.features().spell != nullptr ||
                      features.has(SSVM_PREDICTS_SCORES) || std::ranges::all_of(examples, is_plain);
  Predictions result{.kind = label_kind(features), .labels = features.fitted().labels};
  result.scores.resize(picks_one_of_two(features) ? examples.size() : 0);
  Starts& start = result.example_start;
  for (const std::size_t e : examples) start.push_back(start.back() + problem.examples[e].example->lines);
  result.ratios.resize(labelled ? examples.size() * metric_count : 0);
  result.predicted.resize(spells ? start.back() : 0);
  result.truth.resize(labelled ? result.predicted.size() : 0);

  PerThread<Search> searches{Search(problem)};
  const auto predict = [&](std::size_t i, const ssvm_scores& scores) {
    Search& search = searches.local();
    ScoredExample& example = search.example();
    example.load(examples[i], scores);
    const bool has_output = !problem.features.has(SSVM_PREDICTS_SCORES) && example.task().parts > 0;
    if (has_output) search.best();
    const ConstOutput y = has_output ? search.output() : ConstOutput();
    if (labelled) measure(example, y, &result.ratios[i * metric_count]);
    if (!result.scores.empty()) {
      const Table unary(example.query().potentials.unary);
      result.scores[i] = unary(0, 1) - unary(0, 0);
    }
    if (!spells) return;
    const auto lines_of = [&](std::span<std::string> all) {
      return all.empty() ? all : all.subspan(start[i], start[i + 1] - start[i]);
    };
    write_labels(example, y, lines_of(result.predicted), lines_of(result.truth));
  };
  model.score(problem.examples.inputs(), examples, predict, problem.cancellation);
  return result;
}

}  // namespace ssvm
