#include "model/predictor.hpp"

#include <algorithm>

#include "host/scored_example.hpp"
#include "model/precomputed.hpp"
#include "scoring/kernel_basis.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

Instance reopen(const Registry& registry, const std::string& kind, const PluginRecord& record,
                const FittedState& fitted) {
  const Plugin* const plugin = registry.find(kind, record.name);
  if (plugin == nullptr) {
    refuse("the model was trained with the {} plugin '{}', version {}, but {}", kind, record.name, record.version,
           registry.explain_missing(kind, record.name));
  }
  return {*plugin, record, fitted};
}

bool has_truths(const Instance& features, const Dataset& records) {
  if (features.features().has_truth == nullptr) return false;
  return std::ranges::all_of(views_of(records, {records.rows, records.example_start}), [&](const Example& record) {
    int has = 0;
    features.call(features.features().has_truth, &record, &has);
    return has != 0;
  });
}

}  // namespace

Predictor::Predictor(Model model, const Registry& registry)
    : model_(std::move(model)),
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
  require_fit(registry, features_, loss_.plugin());
  if (!oracle_.plugin().fits(layout))
    refuse("{} cannot search the structure '{}'", oracle_.plugin().title(), layout.structure);
}

std::vector<std::string> Predictor::notes() const {
  std::vector<std::string> notes;
  for (const Instance* instance : {&features_, &loss_, &oracle_}) {
    const Plugin& plugin = instance->plugin();
    if (instance->record().version == plugin.version || instance->record().version.empty()) continue;
    notes.push_back(fmt::format("{} is version {}, and the model was trained with version {}", plugin.title(),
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
  return std::make_shared<Examples>(
      features_, grouped_for(features_.plugin(), std::make_shared<Dataset>(std::move(data))), &model_.encoding);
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
  return Measurer(predictions, metric_kinds(features_)).all();
}

Predictor::LineScores Predictor::line_scores(const Examples& examples) const {
  const std::vector<std::string>& labels = model_.fitted.labels;
  const std::size_t columns = features_.layout().input.columns;
  const Dataset& data = examples.data();
  const auto states_are_labels = [&](std::size_t e) {
    return examples[e].shape.parts == examples[e].example->lines && examples[e].shape.states == labels.size();
  };
  const bool from_potentials = columns > 1 && std::ranges::all_of(data.all(), states_are_labels);
  if (examples.inputs().input.start != data.example_start || columns == 0 ||
      (!from_potentials && columns > 1 && columns != labels.size())) {
    refuse("{} has no score for each line and label", features_.plugin().title());
  }
  LineScores result{columns == 1 ? std::vector<std::string>{"score"} : labels, {}};
  result.values = Matrix(data.lines(), result.names.size());
  const Problem bound = problem(examples);
  PerThread<ScoredExample> workers{ScoredExample(bound)};
  model_.score(examples.inputs(), data.all(), [&](std::size_t e, const ssvm_scores& scores) {
    ScoredExample& example = workers.local();
    example.load(e, scores);
    const Table table(from_potentials ? example.query().potentials.unary : scores.block[SSVM_INPUT]);
    for (std::size_t line = 0; line < examples[e].example->lines; ++line) {
      std::copy_n(table.row(line), result.names.size(), &result.values(data.example_start[e] + line, 0));
    }
  });
  return result;
}

Matrix Predictor::implicit_features(const Examples& examples, std::size_t first, std::size_t last) const {
  const auto& expansion = model_.weights.expansion;
  if (!expansion) refuse("the model is linear: it has no support vectors, and so no implicit features");
  const Rows& rows = examples.inputs().input.rows;
  std::vector<RowView> queries;
  for (std::size_t r = first; r < last; ++r) queries.push_back(rows[r]);
  return KernelBasis(expansion->kernel, views_of(expansion->support_vectors), rows.width()).values(queries);
}

}  // namespace ssvm
