#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/summary.hpp"
#include "model/predictor.hpp"
#include "model/task.hpp"
#include "readers/read.hpp"
#include "readers/write_back.hpp"
#include "report/table.hpp"
#include "support/text.hpp"

namespace ssvm::cli {
namespace {

std::string csv_numbers(const Matrix& matrix, std::size_t row, std::size_t count) {
  return fmt::format("{}\n", fmt::join(std::span(matrix.values.data() + row * matrix.stride(), count), ","));
}

void print_scores(const Predictor& predictor, const Examples& examples, const Predictions& predictions) {
  const auto [names, values] = predictor.line_scores(examples);
  std::string text = "prediction";
  for (const std::string& name : names) text += "," + csv_cell(name);
  text += '\n';
  for (std::size_t line = 0; line < values.rows; ++line) {
    text += csv_cell(predictions.predicted[line]) + "," + csv_numbers(values, line, names.size());
  }
  print(text);
}

void print_implicit_features(const Predictor& predictor, const Examples& examples) {
  constexpr std::size_t batch = 512;
  const std::size_t rows = examples.inputs().input.rows.count();
  const std::size_t count = predictor.model().weights.input.rows;
  std::string text;
  for (std::size_t j = 0; j < count; ++j) text += fmt::format("z{}{}", j, j + 1 < count ? "," : "\n");
  for (std::size_t first = 0; first < rows; first += batch) {
    const Matrix values = predictor.implicit_features(examples, first, std::min(first + batch, rows));
    for (std::size_t r = 0; r < values.rows; ++r) text += csv_numbers(values, r, count);
    print(std::exchange(text, {}));
  }
}

void tell_if_unfinished(const std::string& path) {
  const Summary summary = load_record(path).summary;
  if (summary.status != status::stopped && summary.status != status::interrupted) return;
  const std::string gap = std::isnan(summary.gap()) ? "" : " at a gap of " + format_gap(summary.gap());
  tell({fmt::format("{}: the model is unfinished: training was {}{} ({})", path, summary.status, gap, summary.reason)});
}

void tell_metrics(const Predictor& predictor, const Predictions& predictions, const std::string& measured) {
  std::vector<std::string> metrics;
  const std::map<std::string, double> values = predictor.metrics(predictions);
  std::vector<MetricKind> kinds = metric_kinds(predictor.features());
  std::ranges::sort(kinds, {}, [](const MetricKind& kind) { return std::pair(kind.is_pooled, kind.name); });
  for (const MetricKind& kind : kinds)
    metrics.push_back(kind.name + " " + format_metric(kind.name, values.at(kind.name)));
  tell({fmt::format("{}: {}", measured, join(metrics))});
}

int predict(const Arguments& arguments) {
  if (arguments.has("scores") && arguments.has("implicit-features"))
    refuse("give --scores or --implicit-features, not both");
  const Registry registry = find_plugins(arguments);
  const std::string path = model_path(arguments, "MODEL.h5-or-DIR");
  StoredModel model = load_model(path);
  if (arguments.has("oracle")) model.oracle = {arguments.one("oracle"), "", {}};
  if (!arguments.has("edges") && model.weights.edge.rows > 0 && model.schema.format != "conll") {
    refuse("the model was trained on graphs: give their edges with --edges FILE; an empty file means none");
  }
  Schema schema = model.schema;
  const Predictor predictor(std::move(model), registry);
  schema = schema_for(predictor.features().plugin(), schema);
  schema.encoding = arguments.one("encoding", schema.encoding);
  tell_if_unfinished(path);
  tell(predictor.notes());
  const auto examples =
      predictor.bind(read_data({arguments.one("DATA"), arguments.one("edges")}, schema, Purpose::predicting));
  tell(notes_on(predictor.features(), *examples));
  if (arguments.has("implicit-features")) {
    print_implicit_features(predictor, *examples);
    return exit_status::done;
  }

  const Predictions predictions = predictor.predict(*examples);
  if (predictions.no_output > 0)
    tell({fmt::format("the oracle found no output for {} of {}", predictions.no_output,
                      count_of(predictions.size(), "example"))});
  if (arguments.has("scores")) {
    print_scores(predictor, *examples, predictions);
  } else {
    print(with_predictions(examples->data(), schema, predictions.predicted));
  }
  if (examples->data().labelled) {
    tell_metrics(predictor, predictions, count_of(examples->size(), "example"));
  } else if (const auto part = predictor.labelled_part(*examples)) {
    tell_metrics(predictor, predictor.predict(*part),
                 fmt::format("the {} of {} with labels", part->size(), count_of(examples->size(), "example")));
  }
  return exit_status::done;
}

}  // namespace

Command predict_command() {
  return {"predict",
          {"MODEL.h5-or-DIR", "DATA"},
          "print a prediction for each line of DATA (- is standard input)",
          {{"scores", nullptr, "print CSV, with each label's score"},
           {"implicit-features", nullptr, "print CSV: each row's kernel value against each support vector"},
           variant_flag,
           {"edges", "FILE", "the edges of DATA, for graphs"},
           {"oracle", "NAME", "search with another oracle than the model was trained with"},
           {"encoding", "NAME", "the encoding of DATA (default: the training file's)"},
           threads_flag,
           plugin_dir_flag},
          predict};
}

}  // namespace ssvm::cli
