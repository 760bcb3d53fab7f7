#include <algorithm>
#include <ssvm/labels.hpp>

#include "cli/command.hpp"
#include "cli/summary.hpp"
#include "host/label_spelling.hpp"
#include "model/predictor.hpp"
#include "report/comparisons.hpp"
#include "report/export.hpp"
#include "report/outside.hpp"
#include "support/text.hpp"
#include "trial/trial.hpp"

namespace ssvm::cli {
namespace {

struct System {
  double figure(const std::string& metric) const { return Measurer(runs.predictions[0], runs.kinds).all().at(metric); }

  std::string name;
  Runs runs = {};
  // Of a model.
  std::optional<Schema> schema = {};
  std::shared_ptr<const Examples> examples = {};
  std::string loss = {};  // equal where the metric `loss` means the same
  PairedDifference paired = {};
};

bool is_model(const std::string& path) { return std::filesystem::is_directory(path) || h5::kind_of(path) == "trial"; }

void predict_by_model(System& system, const Arguments& arguments, const Registry& registry) {
  StoredModel model = load_model(model_in(system.name, arguments.one("variant")));
  if (!arguments.has("edges") && model.weights.edge.rows > 0 && model.schema.format != "conll")
    refuse("{} was trained on graphs: give their edges with --edges FILE", system.name);
  system.loss = model.features.name + ' ' + model.loss.identity();
  Schema schema = model.schema;
  const Predictor predictor(std::move(model), registry);
  schema = schema_for(predictor.features().plugin(), schema);
  const auto examples =
      predictor.bind(read_data({arguments.one("DATA"), arguments.one("edges")}, schema, Purpose::measuring));
  if (!examples->data().labelled) refuse("{}: every example needs its true labels", arguments.one("DATA"));
  tell_notes(hold_against(predictor.model().profile, predictor.features(), predictor.model().encoding, *examples,
                          if_mismatch(arguments)));
  system.runs.predictions.push_back(predictor.predict(*examples));
  system.runs.kinds = metric_kinds(predictor.features(), system.runs.predictions[0]);
  system.schema = schema;
  system.examples = examples;
}

/// Where no model says how to read the data, it is read as for training.
System truth_of(const Arguments& arguments, const Registry& registry) {
  Experiment experiment;
  experiment.assignments.push_back({"data.train", {arguments.one("DATA")}, "ssvm compare", {}});
  if (lower_case(arguments.one("metric")) == "las") experiment.set("features.labelled=true");
  Notes notes;
  const Trial trial = only_trial(with_overrides(experiment, arguments), registry, notes);
  const Examples& examples = trial.task->train();
  const Dataset& data = examples.data();
  Predictions truth{.example_start = data.example_start,
                    .kind = label_kind(trial.task->features(), examples),
                    .labels = trial.task->features().fitted().labels};
  const Labels known = Labels::of_distinct(truth.labels);
  for (const std::string label : data.labels) {
    const std::int32_t index = known.find(label);
    truth.truth.push_back(index != SSVM_UNSEEN ? known[index] : is_unknown(data, label) ? "" : label);
  }
  return {"", {{truth}, {}}, trial.corpus->schema, trial.task->splits().at("train")};
}

Reference reference_of(const System& like, const Arguments& arguments) {
  Reference reference{like.runs.predictions[0], like.schema.value_or(Schema())};
  Schema schema = reference.schema;
  const std::vector<std::size_t>& measured = like.examples->data().line_numbers;
  const Dataset answered = read_data({arguments.one("DATA"), arguments.one("edges")}, schema, Purpose::predicting);
  for (const std::size_t number : answered.line_numbers)
    reference.is_measured.push_back(std::ranges::binary_search(measured, number));
  return reference;
}

void require_same_task(const System& one, const System& other) {
  const Dataset& data = one.examples->data();
  const Dataset& other_data = other.examples->data();
  // Of two parsers, one may have relations after its heads.
  const auto head_of = [&](std::string_view label) {
    return data.kind == SSVM_TREES ? label.substr(0, label.find(':')) : label;
  };
  if (!std::ranges::equal(data.labels, other_data.labels, {}, head_of, head_of))
    refuse("{} and {} predict different labels of the data", one.name, other.name);
  if (data.example_start != other_data.example_start)
    refuse("{} and {} cut the data into different examples", one.name, other.name);
}

std::vector<System> systems_of(const Arguments& arguments) {
  const std::string data = arguments.one("DATA");
  if (data == "-" || std::filesystem::is_other(data))
    refuse("the data is read once for each system, so it must be a file and not a pipe");
  const Registry registry = find_plugins(arguments);
  std::vector<System> systems{{arguments.one("A")}};
  for (const std::string& name : arguments.all("B...")) systems.push_back({name});
  const System* first_model = nullptr;
  for (System& system : systems) {
    if (!is_model(system.name)) continue;
    predict_by_model(system, arguments, registry);
    if (first_model == nullptr) first_model = &system;
    require_same_task(*first_model, system);
  }
  const auto is_file = [](const System& system) { return !system.schema; };
  if (std::ranges::none_of(systems, is_file)) return systems;
  const Reference reference =
      reference_of(first_model != nullptr ? *first_model : truth_of(arguments, registry), arguments);
  Notes notes;
  for (System& system : systems) {
    if (is_file(system)) system.runs = read_predictions(system.name, reference, notes);
  }
  tell_notes(notes);
  return systems;
}

MetricKind metric_for(const Arguments& arguments, const std::vector<System>& systems) {
  std::vector<MetricKind> shared = systems.front().runs.kinds;
  for (const System& system : systems) {
    std::erase_if(shared, [&](const MetricKind& kind) {
      const bool means_another = kind.name == "loss" && system.loss != systems.front().loss;
      return means_another || std::ranges::count(system.runs.kinds, kind.name, &MetricKind::name) == 0;
    });
  }
  if (shared.empty()) refuse("the systems have no metric in common");
  std::ranges::stable_partition(shared, [](const MetricKind& kind) { return kind.name != "loss"; });
  const std::string asked = lower_case(arguments.one("metric", shared.front().name));
  const auto found = std::ranges::find(shared, asked, &MetricKind::name);
  if (found != shared.end()) return *found;
  std::vector<std::string> names;
  std::ranges::transform(shared, std::back_inserter(names), &MetricKind::name);
  refuse("--metric is {}, but must be one that all the systems have: {}", cite(asked), join(names));
}

PlainTable table_to_read(const std::vector<System>& systems, const MetricKind& metric) {
  PlainTable table{{"system"}, {false}};
  add_comparison_columns(table, metric.name, "against the first");
  for (const System& system : systems) {
    std::vector<std::string> row =
        comparison_cells(metric, system.figure(metric.name), table.rows.empty() ? nullptr : &system.paired);
    row.insert(row.begin(), system.name);
    table.rows.push_back(row);
  }
  table.notes = {note_on_comparisons};
  return table;
}

PlainTable table_of_figures(const std::vector<System>& systems, const MetricKind& metric) {
  PlainTable table{{"system", "metric"}, {false, false}};
  for (const char* name : {"value", "baseline", "difference", "low", "high", "p"}) table.add_column(name, true);
  for (const System& system : std::span(systems).subspan(1)) {
    const auto [low, high] = system.paired.interval.value_or(Interval(NAN, NAN));
    std::vector<std::string> row{system.name, metric.name};
    for (const double value : {system.figure(metric.name), systems[0].figure(metric.name), system.paired.difference,
                               low, high, system.paired.p})
      row.push_back(std::isnan(value) ? "" : to_text(value));
    table.rows.push_back(row);
  }
  return table;
}

int compare(const Arguments& arguments) {
  const std::string format = arguments.one("format", "table");
  if (!has_word("table csv json markdown latex", format))
    refuse("--format is {}, but must be table, csv, json, markdown or latex", cite(format));
  std::vector<System> systems = systems_of(arguments);
  const MetricKind metric = metric_for(arguments, systems);
  std::vector<PairedDifference*> family;
  for (System& system : std::span(systems).subspan(1)) {
    system.paired = paired_difference(systems[0].runs, system.runs, metric.name);
    family.push_back(&system.paired);
  }
  correct_for_their_number(family);
  const PlainTable table =
      has_word("csv json", format) ? table_of_figures(systems, metric) : table_to_read(systems, metric);
  print(format == "json" ? to_json(table) : render(table, format));
  return exit_status::done;
}

}  // namespace

Command compare_command() {
  return {"compare",
          {"DATA", "A", "B..."},
          "test each B against A on DATA; they are models, results folders or files of predictions",
          {{"metric", "NAME", "what to compare (default: the task's own metric, or else the error)"},
           {"format", "NAME", "table (the default), csv, json, markdown or latex"},
           {"edges", "FILE", "the edges of DATA, for graphs"},
           {"set", "SECTION.KEY=VALUE", "how to read DATA, where no system is a model"},
           variant_flag,
           if_mismatch_flag,
           threads_flag,
           plugin_dir_flag},
          compare};
}

}  // namespace ssvm::cli
