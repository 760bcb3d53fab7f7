#include "model/predictor.hpp"

#include <algorithm>
#include <numeric>
#include <ssvm/chunks.hpp>

#include "host/kernel_plugins.hpp"
#include "host/label_spelling.hpp"
#include "model/kernel_choice.hpp"
#include "model/line_labels.hpp"
#include "model/options.hpp"
#include "model/precomputed.hpp"
#include "model/task.hpp"
#include "scoring/kernels/kernel_basis.hpp"
#include "search/likelihood.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

Instance reopen(const Registry& registry, const std::string& kind, const PluginRecord& record,
                const FittedState& fitted) {
  return {registry.for_model(kind, record), record, fitted};
}

bool has_truths(const Instance& features, const Dataset& records) {
  if (features.features().has_truth == nullptr) return false;
  return std::ranges::all_of(views_of(records, {records.rows, records.example_start}), [&](const Example& record) {
    int has = 0;
    features.call(features.features().has_truth, &record, &has);
    return has != 0;
  });
}

/// Returns the first line at which the labels so far cannot be met, if there is one.
std::optional<std::size_t> keep_given(Search& search, const LineLabels& labels, std::span<const char* const> given,
                                      std::vector<Restriction>& restrictions) {
  if (labels.names().empty()) {
    for (const std::int32_t item : search.example().task().truth) {
      if (item == SSVM_UNSEEN) return 0;
      restrictions.push_back({Restriction::any_part, item, true});
    }
    return restrictions.empty() || search.best_if_any(restrictions) ? std::nullopt : std::optional<std::size_t>(0);
  }
  Starts ends;  // of the restrictions, after each line
  for (const std::string label : given) {
    const bool is_given = !label.empty() && !is_unknown(search.example().problem().examples.data(), label);
    if (is_given && !labels.keep(search.example(), ends.size(), label, restrictions)) return ends.size();
    ends.push_back(restrictions.size());
  }
  const auto can_be_met = [&](std::size_t end) {
    return end == 0 || search.best_if_any(std::span(restrictions).first(end));
  };
  if (can_be_met(restrictions.size())) return std::nullopt;
  return std::ranges::partition_point(ends, can_be_met) - ends.begin();
}

}  // namespace

Predictor::Predictor(std::shared_ptr<const Model> model, const Registry& registry)
    : kept_(std::move(model)),
      model_(*kept_),
      features_(reopen(registry, "features", model_.features, model_.fitted)),
      loss_(reopen(registry, "loss", model_.loss, model_.fitted)),
      oracle_(reopen(registry, "oracle", model_.oracle, model_.fitted)) {
  const Layout& layout = features_.layout();
  const Weights& weights = model_.weights;
  if (layout.input.columns != weights.input.columns || layout.edge.columns != weights.edge.columns ||
      layout.constant.columns != weights.constant.columns ||
      (layout.constant.columns > 0 && layout.constant.rows != weights.constant.rows)) {
    refuse("the model's weights do not fit {} version {}; it was trained with version {}", features_.plugin().title(),
           features_.plugin().version, model_.features.version);
  }
  if (weights.expansion) weights.expansion->kernel.terms = open_kernel(registry, model_.kernel_terms).terms;
  require_fit(registry, features_, loss_.plugin());
  if (!oracle_.plugin().fits(layout))
    refuse("{} cannot search the structure '{}'", oracle_.plugin().title(), layout.structure);
}

Notes Predictor::notes() const {
  Notes notes;
  for (const Instance* instance : {&features_, &loss_, &oracle_}) {
    const Plugin& plugin = instance->plugin();
    if (instance->record().version == plugin.version || instance->record().version.empty()) continue;
    notes.push_back(Note::warning("{} is version {}, and the model was trained with version {}", plugin.title(),
                                  plugin.version, instance->record().version));
  }
  return notes;
}

std::shared_ptr<const Examples> Predictor::bind(Dataset data) const {
  if (const auto& expansion = model_.weights.expansion;
      expansion && expansion->kernel.kind == Kernel::Kind::precomputed) {
    require_kernel_columns(data, model_.encoding.feature_ids.back());
  }
  if (data.holds_records) data.labelled = has_truths(features_, data);
  if (!features_.plugin().spells_whole_labels() && std::ranges::count(data.labels, std::string_view()) > 0)
    data.labelled = false;
  auto examples = std::make_shared<Examples>(
      features_, grouped_for(features_.plugin(), std::make_shared<Dataset>(std::move(data))), &model_.encoding);
  if (const auto& expansion = model_.weights.expansion)
    require_signs_of_held_out(expansion->kernel, model_.encoding, *examples);
  return examples;
}

Notes Predictor::review(const Examples& examples, IfMismatch response) const {
  Notes notes = hold_against(model_.profile, features_, model_.encoding, examples, response);
  std::ranges::move(notes_on(features_, examples), std::back_inserter(notes));
  return notes;
}

std::shared_ptr<const Examples> Predictor::labelled_part(const Examples& examples) const {
  const Dataset& data = examples.data();
  Subset labelled = data.all();
  std::erase_if(labelled, [&](std::size_t e) {
    const auto labels = std::span(data.labels).subspan(data.example_start[e], examples[e].example->lines);
    return std::ranges::count(labels, std::string_view()) > 0;
  });
  if (labelled.empty() || data.holds_records) return nullptr;
  Dataset part = only(data, labelled);
  part.labelled = true;
  return std::make_shared<Examples>(features_, std::make_shared<Dataset>(std::move(part)), &model_.encoding);
}

Predictions Predictor::predict(const Examples& examples) const {
  return evaluate(problem(examples), model_, examples.data().all());
}

std::map<std::string, double> Predictor::metrics(const Predictions& predictions) const {
  return Measurer(predictions, metric_kinds(features_, predictions)).all();
}

Predictor::LineScores Predictor::line_scores(const Examples& examples) const {
  const Dataset& data = examples.data();
  const LabelKind kind = label_kind(features_, examples);
  const bool are_items_not_lines =
      features_.outputs().has_items() && (features_.fills_potentials() || kind == LabelKind::chunk_tags);
  const bool has_one_score = features_.layout().input.columns == 1 &&
                             examples.inputs().input.start == data.example_start && kind != LabelKind::sets &&
                             !are_items_not_lines;
  if (!has_one_score) return by_line(examples, Answer::scores);
  LineScores result{{"score"}, Matrix(data.lines(), 1)};
  model_.score(examples.inputs(), data.all(), [&](std::size_t e, const ssvm_scores& scores) {
    std::copy_n(scores.block[SSVM_INPUT].data, examples[e].example->lines, &result.values(data.example_start[e], 0));
  });
  return result;
}

Predictor::LineScores Predictor::probabilities(const Examples& examples) const {
  return model_.has_marginals ? marginals(examples) : by_line(examples, Answer::probabilities);
}

Predictor::LineScores Predictor::marginals(const Examples& examples) const {
  const LineLabels labels(features_, examples);
  if (labels.names().empty()) refuse("{} does not choose among labels for each line", features_.plugin().title());
  if (oracle_.oracle().marginals == nullptr) refuse("{} gives no marginals", oracle_.plugin().title());
  const Dataset& data = examples.data();
  LineScores result{labels.names(), Matrix(data.lines(), labels.names().size())};
  const Problem bound = problem(examples);
  PerThread<Likelihood> likelihoods{Likelihood(bound)};
  model_.score(examples.inputs(), data.all(), [&](std::size_t e, const ssvm_scores& scores) {
    Likelihood& likelihood = likelihoods.local();
    likelihood.load(e, scores);
    const Table p = likelihood.marginals().unary;
    const std::size_t first = data.example_start[e];
    if (labels.are_sets()) {
      for (std::size_t label = 0; label < result.names.size(); ++label) result.values(first, label) = p(label, 1);
      return;
    }
    const Shape& shape = examples[e].shape;
    for (std::size_t line = 0; line < shape.parts; ++line)
      std::copy_n(p.row(line), shape.states, &result.values(first + line, 0));
  });
  return result;
}

Predictor::LineScores Predictor::hidden_states(const Examples& examples) const {
  if (!features_.has(SSVM_HIDDEN_STATES))
    refuse("the model has no hidden states; train it with features.hidden above 1");
  const Dataset& data = examples.data();
  LineScores result{{"hidden"}, Matrix(data.lines(), 1)};
  search_each(examples, data.all(), Model::Use::prediction, [&](std::size_t e, Search& search) {
    if (examples[e].shape.parts != examples[e].example->lines)
      refuse("{} does not give each line a state", features_.plugin().title());
    search.best_if_any();
    const ConstOutput y = search.output();
    for (std::size_t line = 0; line < y.size(); ++line)
      result.values(data.example_start[e] + line, 0) = static_cast<double>(y[line] % examples.hidden_states(e));
  });
  return result;
}

Predictor::LineScores Predictor::decision_values(const Examples& examples) const {
  return label_kind(features_, examples) == LabelKind::sets ? by_line(examples, Answer::leads) : line_scores(examples);
}

void Predictor::search_each(const Examples& examples, const Subset& some, Model::Use use,
                            const std::function<void(std::size_t, Search&)>& visit) const {
  const Problem bound = problem(examples);
  PerThread<Search> searches{Search(bound)};
  const auto load_and_visit = [&](std::size_t i, const ssvm_scores& scores) {
    searches.local().load(some[i], scores);
    visit(i, searches.local());
  };
  model_.score(examples.inputs(), some, load_and_visit, {}, use);
}

Predictor::LineScores Predictor::by_line(const Examples& examples, Answer answer) const {
  const bool is_calibrated = answer == Answer::probabilities;
  const LineLabels labels(features_, examples);
  if (labels.names().empty()) refuse("{} does not choose among labels for each line", features_.plugin().title());
  if (is_calibrated && model_.calibration.empty())
    reject({},
           "the model has no probabilities, which are calibrated on held-out predictions: train it with `folds` or "
           "`validation`");
  const Dataset& data = examples.data();
  LineScores result{labels.names(), Matrix(data.lines(), labels.names().size())};
  std::ranges::fill(result.values.values, is_calibrated ? 0 : forbidden);
  const Model::Use use = is_calibrated ? Model::Use::probabilities : Model::Use::prediction;
  search_each(examples, data.all(), use, [&](std::size_t e, Search& search) {
    Matrix choices = labels.choices(search);
    for (std::size_t r = 0; r < choices.rows; ++r) {
      const std::span row(&choices(r, 0), choices.columns);
      if (is_calibrated) model_.calibration.apply(row, labels.labels_of_choice(r));
      if (labels.are_sets()) {
        result.values(data.example_start[e], r) = answer == Answer::leads ? row[1] - row[0] : row[1];
      } else {
        std::ranges::copy(row, &result.values(data.example_start[e] + r, 0));
      }
    }
  });
  return result;
}

std::shared_ptr<const Examples> Predictor::bind_given(Dataset data) const {
  if (!features_.outputs().has_items() || chunks::are_tags(features_.fitted().labels)) {
    data.labelled = false;
  } else if (const auto bare = std::ranges::find(data.labels, std::string_view());
             data.labelled && bare != data.labels.end()) {
    refuse("{}:{}: this example has no output to keep, and others have", data.source,
           data.line_numbers[bare - data.labels.begin()]);
  }
  return bind(std::move(data));
}

std::vector<Predictor::Alternatives> Predictor::best_outputs(const Examples& examples, const Subset& some,
                                                             std::size_t wanted, bool keeps_given) const {
  if (features_.has(SSVM_PREDICTS_SCORES | SSVM_NO_POTENTIALS))
    refuse("{} has no potentials in which to look for other outputs", features_.plugin().title());
  const LineLabels labels(features_, examples);
  if (keeps_given && labels.names().empty() && !features_.outputs().has_items())
    refuse("{} does not choose among labels for each line", features_.plugin().title());
  const Dataset& data = examples.data();
  std::vector<Alternatives> result(some.size());
  search_each(examples, some, Model::Use::prediction, [&](std::size_t i, Search& search) {
    const std::size_t e = some[i];
    const auto given = std::span(data.labels).subspan(data.example_start[e], examples[e].example->lines);
    std::vector<Restriction> restrictions;
    if (keeps_given) result[i].unmet_line = keep_given(search, labels, given, restrictions);
    if (result[i].unmet_line) restrictions.clear();
    for (const auto& [y, score] : ssvm::best_outputs(search, restrictions, wanted)) {
      search.example().spell(
          y, result[i].outputs.emplace_back(Alternative{std::vector<std::string>(given.size()), score}).labels);
    }
  });
  return result;
}

std::vector<double> Predictor::work_of_each(const Examples& examples,
                                            const std::function<double(const ScoredExample&)>& work) const {
  const Problem bound = problem(examples);
  ScoredExample example(bound);
  std::vector<double> operations(examples.size());
  for (std::size_t e = 0; e < examples.size(); ++e) {
    example.select(e);
    operations[e] = work(example);
  }
  return operations;
}

std::vector<double> Predictor::work_of_line_scores(const Examples& examples) const {
  const LineLabels labels(features_, examples);
  if (labels.names().empty()) return std::vector<double>(examples.size());
  return work_of_each(examples, [&](const ScoredExample& example) { return labels.work_of_choices(example); });
}

std::vector<double> Predictor::work_of_best_outputs(const Examples& examples, std::size_t wanted) const {
  constexpr double per_label = 1000;  // to spell it, keep it and print it
  if (features_.has(SSVM_PREDICTS_SCORES | SSVM_NO_POTENTIALS)) return std::vector<double>(examples.size());
  return work_of_each(examples, [&](const ScoredExample& example) {
    const auto labels = static_cast<double>(at_most_all(wanted, example) * example.task().example.lines);
    return ssvm::work_of_best_outputs(example, wanted) + per_label * labels;
  });
}

Matrix Predictor::implicit_features(const Examples& examples, std::size_t first, std::size_t last) const {
  const auto& expansion = model_.weights.expansion;
  if (!expansion) refuse("the model is linear: it has no support vectors, and so no implicit features");
  Subset rows(last - first);
  std::iota(rows.begin(), rows.end(), first);
  const QueryRows queries(*expansion, examples.inputs(), rows);
  return KernelBasis(expansion->kernel, views_of(expansion->support_vectors), queries.width).values(queries.views);
}

}  // namespace ssvm
