#include "model/evaluate.hpp"

#include <algorithm>
#include <atomic>
#include <ssvm/chunks.hpp>

#include "data/limits.hpp"
#include "model/line_labels.hpp"
#include "model/metrics/of_chunks.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace ssvm {
namespace {

/// A plugin that has a metric of the first one's name measures its chunks itself.
bool measures_chunks(const Instance& features, LabelKind kind) {
  const std::span own(features.layout().metrics, features.layout().metric_count);
  return kind == LabelKind::chunk_tags &&
         std::ranges::count(own, std::string_view(chunk_metrics[0]), &Metric::name) == 0;
}

/// `predicted` is empty unless the host measures chunks.
void measure(ScoredExample& example, ConstOutput y, std::span<const std::string> predicted, Ratio* ratios) {
  const Instance& features = example.problem().features;
  const Instance& loss = example.problem().loss;
  const ssvm_query& query = example.query();
  const bool is_scores = features.has(SSVM_PREDICTS_SCORES);
  if (features.features().measure != nullptr && features.layout().metric_count > 0) {
    features.call(features.features().measure, &example.seen(), &query.scores, is_scores ? nullptr : y.data(), ratios);
  }
  ratios += features.layout().metric_count;
  if (!predicted.empty()) {
    measure_chunks({query.task.example->labels, predicted.size()}, predicted, ratios);
    ratios += chunk_metrics.size();
  }
  if (is_scores) {
    ratios[0].denominator = 1;
    loss.call(loss.loss().of_scores, &query.task, &query.scores, &ratios[0].numerator);
  } else if (example.known_parts() > 0) {
    ratios[0] = {example.loss(y), 1};
    ratios[1] = {static_cast<double>(example.mistakes(y)), static_cast<double>(example.known_parts())};
  }
}

/// Whether each example is one line, with a part for each label that is off or on.
bool picks_label_sets(const Instance& features, const Examples& examples) {
  const std::size_t labels = features.fitted().labels.size();
  const auto has_bits = [&](std::size_t e) {
    return examples[e].shape.states == 2 && examples[e].shape.parts >= labels;
  };
  return features.features().single_lines != 0 && labels > 0 && std::ranges::all_of(examples.data().all(), has_bits);
}

bool picks_one_of_two(const Instance& features, const Examples& examples) {
  return features.fitted().labels.size() == 2 && picks_one_class(features, examples) &&
         features.features().spell == nullptr && features.outputs().is_factor_graph();
}

std::vector<MetricKind> metric_kinds(const Instance& features, Labelling labelling) {
  labelling.has_many_lines = features.features().single_lines == 0;
  std::vector<MetricKind> kinds;
  for (const Metric& metric : std::span(features.layout().metrics, features.layout().metric_count)) {
    kinds.push_back({metric.name, metric.higher_is_better != 0, metric.root != 0});
  }
  if (measures_chunks(features, labelling.kind)) {
    for (const char* name : chunk_metrics) kinds.push_back({name, true});
  }
  kinds.push_back({"loss"});
  if (!features.has(SSVM_PREDICTS_SCORES)) kinds.push_back({"error"});
  for (MetricKind& pooled : pooled_metrics(labelling)) {
    if (std::ranges::count(kinds, pooled.name, &MetricKind::name) == 0) kinds.push_back(std::move(pooled));
  }
  return kinds;
}

bool has_output_as_truth(const ScoredExample& example) {
  const Case task = example.task();
  return task.parts > 0 && std::ranges::count(task.truth, SSVM_UNSEEN) == 0 && example.allows(task.truth);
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
  example.spell(y, predicted);
  if (truth.empty()) return;
  // As the training file spells it.
  if (!example.kind().has_items() || has_output_as_truth(example)) example.spell(task.truth, truth);
  if (!example.is_latent() || task.parts != truth.size()) return;
  for (std::size_t line = 0; line < truth.size(); ++line) {
    if (example.seen().truth[line] == SSVM_UNKNOWN) truth[line].clear();
  }
}

/// Items are not what users see, so their error is that of the lines.
Ratio error_of(std::span<const std::string> predicted, std::span<const std::string> truth) {
  Ratio error{0, static_cast<double>(truth.size())};
  for (std::size_t line = 0; line < truth.size(); ++line) error.numerator += predicted[line] != truth[line] ? 1 : 0;
  return error;
}

/// Only the loss and the error can be told of outputs that the host does not see.
Predictions evaluate_opaque(const Problem& problem, const Model& model, const Subset& examples) {
  Predictions result{.ratios = std::vector<Ratio>(2 * examples.size()),
                     .predicted = std::vector<std::string>(examples.size()),
                     .truth = std::vector<std::string>(examples.size())};
  for (std::size_t i = 0; i < examples.size(); ++i) result.example_start.push_back(i + 1);
  Separators separators(problem);
  const auto measure_one = [&](std::size_t i, const ssvm_scores& scores) {
    Separator& separator = separators.local();
    separator.load(examples[i], scores);
    Constraint mistake;
    const bool is_wrong = separator.find_mistake(mistake);
    result.ratios[2 * i] = {mistake.offset, 1};
    result.ratios[2 * i + 1] = {is_wrong ? 1.0 : 0.0, 1};
  };
  model.score(problem.examples.inputs(), examples, measure_one, problem.cancellation);
  return result;
}

}  // namespace

bool picks_one_class(const Instance& features, const Examples& examples) {
  if (features.has(SSVM_PREDICTS_SCORES) || features.outputs().has_items() || examples.data().grouped) return false;
  const auto has_one_part = [&](std::size_t e) { return examples[e].shape.parts == 1; };
  return std::ranges::all_of(examples.data().all(), has_one_part) && !picks_label_sets(features, examples);
}

LabelKind label_kind(const Instance& features, const Examples& examples) {
  if (features.plugin().opaque != nullptr) return LabelKind::other;
  const bool has_single_lines = features.features().single_lines != 0;
  if (features.has(SSVM_PREDICTS_SCORES)) return has_single_lines ? LabelKind::numbers : LabelKind::other;
  const bool spells = features.features().spell != nullptr;
  if (!has_single_lines && chunks::are_tags(features.fitted().labels)) {
    const auto is_plain = [&](std::size_t e) { return states_are_labels(features, examples[e]); };
    if (spells || std::ranges::all_of(examples.data().all(), is_plain)) return LabelKind::chunk_tags;
  }
  if (features.outputs().has_items()) return LabelKind::other;
  if (!spells) return LabelKind::classes;
  return picks_label_sets(features, examples) ? LabelKind::sets : LabelKind::other;
}

std::vector<MetricKind> metric_kinds(const Instance& features, const Examples& examples) {
  return metric_kinds(features, Labelling{label_kind(features, examples), features.fitted().labels.size(),
                                          picks_one_of_two(features, examples)});
}

std::vector<MetricKind> metric_kinds(const Instance& features, const Predictions& predictions) {
  return metric_kinds(features,
                      Labelling{predictions.kind, features.fitted().labels.size(), !predictions.scores.empty()});
}

Predictions evaluate(const Problem& problem, const Model& model, const Subset& examples, Spelling spelling,
                     const Matrix& input_scores) {
  const Instance& features = problem.features;
  if (features.plugin().opaque != nullptr) return evaluate_opaque(problem, model, examples);
  const bool labelled = problem.examples.data().labelled;
  const std::size_t metric_count =
      std::ranges::count(metric_kinds(features, problem.examples), false, &MetricKind::is_pooled);
  const auto is_plain = [&](std::size_t e) { return states_are_labels(features, problem.examples[e]); };
  const bool spells = spelling == Spelling::required || features.features().spell != nullptr ||
                      features.has(SSVM_PREDICTS_SCORES) || std::ranges::all_of(examples, is_plain);
  Predictions result{.kind = label_kind(features, problem.examples), .labels = features.fitted().labels};
  result.scores.resize(picks_one_of_two(features, problem.examples) ? examples.size() : 0);
  Starts& start = result.example_start;
  for (const std::size_t e : examples) start.push_back(start.back() + problem.examples[e].example->lines);
  result.ratios.resize(labelled ? examples.size() * metric_count : 0);
  result.predicted.resize(spells ? start.back() : 0);
  result.truth.resize(labelled ? result.predicted.size() : 0);

  const bool has_chunks = measures_chunks(features, result.kind);
  std::atomic<std::size_t> failures = 0;
  PerThread<Search> searches{Search(problem)};
  const auto predict = [&](std::size_t i, const ssvm_scores& scores) {
    Search& search = searches.local();
    ScoredExample& example = search.example();
    example.load(examples[i], scores);
    const bool has_output = !problem.features.has(SSVM_PREDICTS_SCORES) && example.task().parts > 0;
    if (has_output && !search.best_if_any()) ++failures;
    const ConstOutput y = has_output ? search.output() : ConstOutput();
    if (!result.scores.empty()) {
      const Table unary(example.query().potentials.unary);
      const std::size_t hidden = example.hidden_states();
      result.scores[i] =
          std::ranges::max(std::span(&unary(0, hidden), hidden)) - std::ranges::max(std::span(unary.data, hidden));
    }
    const auto lines_of = [&](std::span<std::string> all) {
      return all.empty() ? all : all.subspan(start[i], start[i + 1] - start[i]);
    };
    if (spells) write_labels(example, y, lines_of(result.predicted), lines_of(result.truth));
    if (!labelled) return;
    measure(example, y, has_chunks ? lines_of(result.predicted) : std::span<std::string>(),
            &result.ratios[i * metric_count]);
    if (spells && example.kind().has_items())
      result.ratios[(i + 1) * metric_count - 1] = error_of(lines_of(result.predicted), lines_of(result.truth));
  };
  score_examples(model.weights, problem.examples.inputs(), examples, predict, problem.cancellation,
                 input_scores.rows > 0 ? looked_up_in(input_scores) : model.rule());
  result.no_output = failures;
  return result;
}

ChoiceSample sample_choices(const Problem& problem, const Model& model, double share, const Summary& training) {
  const std::uint64_t most_calls = 100 + static_cast<std::uint64_t>(training.oracle_calls) / 10;
  constexpr double enough_choices = 10'000;
  constexpr double enough_of_each_label = 100;
  constexpr double most_scores = 300'000;
  const LineLabels labels(problem.features, problem.examples);
  if (labels.names().empty()) return {};
  Subset examples = problem.examples.data().all();
  ScoredExample example(problem);
  std::erase_if(examples, [&](std::size_t e) {
    example.select(e);
    return problem.examples.data().weight(e) == 0 || labels.work_of_choices(example) > limits::work_of_answer;
  });
  Random(0).shuffle(examples);
  ChoiceSample sample;
  std::atomic<std::uint64_t> calls = 0;
  const auto wants_more = [&] {
    if (static_cast<double>(sample.gaps.size()) >= share * most_scores || calls >= most_calls) return false;
    const auto is_rare = [&](std::size_t count) { return static_cast<double>(count) < share * enough_of_each_label; };
    return static_cast<double>(sample.size()) < share * enough_choices ||
           std::ranges::any_of(sample.true_counts(), is_rare);
  };
  // Batches grow, so that a costly oracle soon stops it and a cheap one has work for all cores.
  const std::size_t least_batch = picks_one_class(problem.features, problem.examples) ? 500 : 1;
  std::size_t first = 0;
  while (first < examples.size() && wants_more()) {
    const auto batch = std::span(examples).subspan(first, std::min(first / 2 + least_batch, examples.size() - first));
    std::vector<ChoiceSample> parts(batch.size());
    PerThread<Search> searches{Search(problem)};
    const auto take = [&](std::size_t i, const ssvm_scores& scores) {
      Search& search = searches.local();
      search.load(batch[i], scores);
      const std::uint64_t earlier_calls = search.oracle_calls();
      const Matrix choices = labels.choices(search);
      if (search.oracle_calls() > earlier_calls + 1)
        calls += search.oracle_calls() - earlier_calls;  // one is no burden
      const std::vector<std::int32_t> truths = labels.true_choices(search.example());
      for (std::size_t r = 0; r < choices.rows; ++r)
        parts[i].add({&choices.values[r * choices.stride()], choices.columns}, truths[r], labels.labels_of_choice(r));
    };
    model.score(problem.examples.inputs(), {batch.begin(), batch.end()}, take, problem.cancellation,
                Model::Use::probabilities);
    for (const ChoiceSample& part : parts) sample.add(part);
    first += batch.size();
  }
  return sample;
}

}  // namespace ssvm
