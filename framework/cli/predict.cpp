#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/command.hpp"
#include "cli/summary.hpp"
#include "data/limits.hpp"
#include "model/predictor.hpp"
#include "model/running_metrics.hpp"
#include "readers/read.hpp"
#include "readers/stream.hpp"
#include "report/export.hpp"
#include "report/table.hpp"
#include "settings/host_keys.hpp"
#include "support/text.hpp"

namespace ssvm::cli {
namespace {

constexpr const char* model_operand = "MODEL.h5-or-DIR";

std::string csv_numbers(const Matrix& matrix, std::size_t row, std::size_t count) {
  return fmt::format("{}\n", fmt::join(std::span(matrix.values.data() + row * matrix.stride(), count), ","));
}

/// Answers data that may come in parts.
class Answers {
 public:
  Answers(const Arguments& arguments, const Predictor& predictor, const Schema& schema)
      : arguments_(arguments), predictor_(predictor), schema_(schema) {}

  void take(Dataset data, bool is_whole) {
    const bool keeps_given = arguments_.has("given");
    const auto examples = keeps_given ? predictor_.bind_given(std::move(data)) : predictor_.bind(std::move(data));
    const std::string scope =
        is_whole ? "" : fmt::format(" (counted over examples {} to {})", examples_ + 1, examples_ + examples->size());
    tell_new(predictor_.review(*examples, if_mismatch(arguments_)), scope);
    examples_ += examples->size();
    if (arguments_.has("implicit-features")) return print_implicit_features(*examples);
    if (arguments_.has("top")) return print_best_outputs(*examples);
    if (keeps_given) return print_completions(*examples);
    if (arguments_.has("scores") || arguments_.has("probabilities"))
      require_affordable(*examples, predictor_.work_of_line_scores(*examples));
    const Predictions predictions = predictor_.predict(*examples);
    no_output_ += predictions.no_output;
    if (arguments_.has("scores")) {
      print_scores(predictor_.line_scores(*examples), predictions);
    } else if (arguments_.has("probabilities")) {
      print_scores(predictor_.probabilities(*examples), predictions);
    } else if (arguments_.has("hidden")) {
      print_scores(predictor_.hidden_states(*examples), predictions);
    } else {
      print(with_predictions(examples->data(), schema_, predictions.predicted));
    }
    if (examples->lacks_known_labels()) return;
    if (examples->data().labelled) {
      measure(predictions);
    } else if (const auto part = predictor_.labelled_part(*examples)) {
      measure(predictor_.predict(*part));
    }
  }

  /// Returns the exit status.
  int finish() const {
    const std::string all = count_of(examples_, "example");
    if (no_output_ > 0) tell_notes({Note::warning("the oracle found no output for {} of {}", no_output_, all)});
    if (measured_) tell_metrics(*measured_, all);
    return has_unmet_labels_ ? exit_status::bad_input : exit_status::done;
  }

 private:
  /// Each part would repeat a note, with other counts.
  void tell_new(const Notes& notes, const std::string& scope) {
    const std::set<std::string> earlier = told_;
    for (Note note : notes) {
      note.text += scope;
      if (!earlier.contains(note.kind)) tell_notes({note});
      told_.insert(note.kind);
    }
  }

  void print_header(const std::string& header) {
    if (std::exchange(header_, header) != header) print(header + '\n');
  }

  void print_scores(const Predictor::LineScores& scores, const Predictions& predictions) {
    std::string header = "prediction";
    for (const std::string& name : scores.names) header += "," + csv_cell(name);
    print_header(header);
    std::string text;
    for (std::size_t line = 0; line < scores.values.rows; ++line)
      text += csv_cell(predictions.predicted[line]) + "," + csv_numbers(scores.values, line, scores.names.size());
    print(text);
  }

  void print_implicit_features(const Examples& examples) {
    constexpr std::size_t batch = 512;
    const std::size_t rows = examples.inputs().input.rows.count();
    std::vector<std::string> names(predictor_.model().weights.input.rows);
    for (std::size_t j = 0; j < names.size(); ++j) names[j] = fmt::format("z{}", j);
    for (std::size_t first = 0; first < rows; first += batch) {
      const Matrix values = predictor_.implicit_features(examples, first, std::min(first + batch, rows));
      print_header(join(names, ","));
      std::string text;
      for (std::size_t r = 0; r < values.rows; ++r) text += csv_numbers(values, r, names.size());
      print(text);
    }
  }

  void require_affordable(const Examples& examples, const std::vector<double>& work) const {
    const auto costly =
        std::ranges::find_if(work, [](double operations) { return operations > limits::work_of_answer; });
    if (costly == work.end() || arguments_.has("unlimited")) return;
    refuse(
        "{}: this example's answer would take about {:.0e} operations, and the limit is {:.0e}; split the example, ask "
        "for less, or give --unlimited",
        examples.data().where(costly - work.begin()), *costly, limits::work_of_answer);
  }

  std::vector<Predictor::Alternatives> alternatives_of(const Examples& examples, const Subset& some,
                                                       std::size_t wanted) {
    auto found = predictor_.best_outputs(examples, some, wanted, arguments_.has("given"));
    for (std::size_t i = 0; i < found.size(); ++i) {
      const auto& [outputs, unmet_line] = found[i];
      if (outputs.empty()) ++no_output_;
      if (!unmet_line) continue;
      tell({fmt::format("{}: no output has the labels that are given up to here, so this example's are ignored",
                        examples.data().where(some[i], *unmet_line))});
      has_unmet_labels_ = true;
    }
    return found;
  }

  /// In batches, since the lists of all the examples may not fit in memory.
  void print_best_outputs(const Examples& examples) {
    const std::size_t wanted = arguments_.count("top");
    const std::vector<double> work = predictor_.work_of_best_outputs(examples, wanted);
    require_affordable(examples, work);
    for (std::size_t next = 0; next < examples.size();) {
      Subset batch;
      for (double batch_work = 0; next < examples.size() && batch_work < limits::work_of_answer; ++next) {
        batch.push_back(next);
        batch_work += work[next];
      }
      std::string text;
      for (const Predictor::Alternatives& own : alternatives_of(examples, batch, wanted)) text += to_json(own.outputs);
      print(text);
    }
  }

  void print_completions(const Examples& examples) {
    const Dataset& data = examples.data();
    const auto found = alternatives_of(examples, data.all(), 1);
    // A plain prediction stands in where there is no output.
    const bool needs_plain = std::ranges::any_of(found, [](const auto& own) { return own.outputs.empty(); });
    std::vector<std::string> labels =
        needs_plain ? predictor_.predict(examples).predicted : std::vector<std::string>(data.lines());
    for (std::size_t e = 0; e < found.size(); ++e) {
      if (!found[e].outputs.empty()) std::ranges::copy(found[e].outputs.front().labels, &labels[data.example_start[e]]);
    }
    print(with_predictions(data, schema_, labels));
  }

  void measure(const Predictions& predictions) {
    if (!measured_) measured_.emplace(metric_kinds(predictor_.features(), predictions));
    measured_->add(predictions);
  }

  void tell_metrics(const RunningMetrics& measured, const std::string& all) const {
    const std::map<std::string, double> values = measured.values();
    std::vector<MetricKind> kinds = measured.kinds();
    std::ranges::sort(kinds, {}, [](const MetricKind& kind) { return std::pair(kind.is_pooled, kind.name); });
    std::vector<std::string> metrics;
    metrics.reserve(kinds.size());
    for (const MetricKind& kind : kinds)
      metrics.push_back(kind.name + " " + format_metric(kind.name, values.at(kind.name)));
    const std::string which =
        measured.examples() == examples_ ? all : fmt::format("the {} of {} with labels", measured.examples(), all);
    tell({fmt::format("{}: {}", which, join(metrics))});
  }

  const Arguments& arguments_;
  const Predictor& predictor_;
  const Schema& schema_;
  std::set<std::string> told_;
  std::string header_;
  std::optional<RunningMetrics> measured_;
  std::size_t examples_ = 0, no_output_ = 0;
  bool has_unmet_labels_ = false;
};

void tell_if_unfinished(const std::string& path) {
  const Summary summary = load_record(path).summary;
  if (summary.status != status::stopped && summary.status != status::interrupted) return;
  const std::string gap = std::isnan(summary.gap()) ? "" : " at a gap of " + format_gap(summary.gap());
  tell_notes({Note::warning("{}: the model is unfinished: training was {}{} ({})", path, summary.status, gap,
                            summary.reason)});
}

void require_one_answer(const Arguments& arguments) {
  std::vector<std::string> asked;
  for (const std::string flag :
       {"scores", "probabilities", "hidden", "implicit-features", arguments.has("top") ? "top" : "given"}) {
    if (arguments.has(flag)) asked.push_back("--" + flag);
  }
  if (asked.size() > 1) refuse("give {} or {}, not both", asked[0], asked[1]);
}

int predict(const Arguments& arguments) {
  require_one_answer(arguments);
  const Registry registry = find_plugins(arguments);
  const std::string path = model_path(arguments, model_operand);
  StoredModel model = load_model(path);
  if (arguments.has("oracle")) model.oracle = {arguments.one("oracle"), "", {}};
  if (!arguments.has("edges") && model.weights.edge.rows > 0 && model.schema.format != "conll") {
    refuse("the model was trained on graphs: give their edges with --edges FILE; an empty file means none");
  }
  Schema schema = model.schema;
  const Predictor predictor(std::move(model), registry);
  schema = schema_for(predictor.features().plugin(), schema);
  schema.encoding = arguments.one("encoding", schema.encoding);
  schema.first_index = arguments.one("first-index", schema.first_index);
  if (!has_word("auto 0 1", schema.first_index))
    refuse("--first-index is {}, but must be 0 or 1", cite(schema.first_index));
  tell_if_unfinished(path);
  tell_notes(predictor.notes());
  Answers answers(arguments, predictor, schema);
  try {
    if (arguments.has("edges")) {
      answers.take(read_data({arguments.one("DATA"), arguments.one("edges")}, schema, Purpose::predicting), true);
    } else {
      read_in_parts(arguments.one("DATA"), schema, std::bind_front(&Answers::take, &answers));
    }
  } catch (const OptionError& error) {
    refuse("{}", spell_keys(error.what()));
  }
  return answers.finish();
}

}  // namespace

Command predict_command() {
  return {"predict",
          {model_operand, "DATA"},
          "print a prediction for each line of DATA; - is standard input, answered as it arrives",
          {{"scores", nullptr, "print CSV: for each label, the score of the best output that gives it to the line"},
           {"probabilities", nullptr, "print CSV: each label's calibrated probability"},
           {"hidden", nullptr, "print CSV: the hidden state beside each label"},
           {"top", "K", "print a line of JSON for each example, with its K best outputs"},
           {"given", nullptr, "keep every label in DATA other than ?"},
           {"unlimited", nullptr, "give scores or the K best even for an example on which that takes very long"},
           {"implicit-features", nullptr, "print CSV: each row's kernel value against each support vector"},
           variant_flag,
           if_mismatch_flag,
           {"edges", "FILE", "the edges of DATA, for graphs"},
           {"oracle", "NAME", "search with another oracle than the model was trained with"},
           {"first-index", "0|1", "for a model of a matrix: the svmlight index that is its first column"},
           {"encoding", "NAME", "the encoding of DATA (default: the training file's)"},
           threads_flag,
           plugin_dir_flag},
          predict};
}

}  // namespace ssvm::cli
