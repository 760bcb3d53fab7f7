// Training, checking, storing and predicting, by the same code as the program's.
#include "checker/checker.hpp"
#include "model/predictor.hpp"
#include "model/transitions.hpp"
#include "python/plugins.hpp"
#include "readers/names.hpp"
#include "trial/result.hpp"

namespace ssvm::python {
namespace {

/// Where it was set, a key, and its value.
using Keys = std::vector<std::array<std::string, 3>>;
using SharedResult = std::shared_ptr<TrialResult>;

const StoredModel& model_in(const TrialResult& result) {
  if (!result.model) fail("the trial has no model");
  return *result.model;
}

/// Gives Python the warnings among the notes, as coming from the caller of an estimator's method.
void warn(const Notes& notes) {
  for (const Note& note : notes) {
    if (note.level == Note::Level::warning) py::module_::import("ssvm._warnings").attr("warn")(note.text);
  }
}

Trial trial_for(const Plugins& plugins, Data& data, const Keys& keys, Notes& notes) {
  Experiment experiment{.source = "the estimator"};
  experiment.given_data = [&](Schema& schema) { return data.read(schema, Purpose::training); };
  for (const auto& [origin, key, value] : keys) experiment.assignments.push_back({key, {value}, origin, {}});
  return only_trial(experiment, plugins.registry(), notes);
}

/// Returns the texts of the notes on the data and the keys too.
std::pair<SharedResult, std::vector<std::string>> train(Plugins& plugins, Data& data, const Keys& keys,
                                                        std::size_t threads, const py::object& on_progress,
                                                        const TrialResult* start) {
  Control control{.cancellation = plugins.cancellation()};
  if (!on_progress.is_none()) {
    control.on_progress = [&](const Bounds& bounds) {
      ssvm_error kept;
      plugins.enter(&kept, [&] { on_progress(bounds.seconds, bounds.passes, bounds.primal, bounds.gap()); });
    };
  }
  const auto result = std::make_shared<TrialResult>();
  Notes notes;
  plugins.run(threads, data, [&] {
    Trial trial = trial_for(plugins, data, keys, notes);
    if (start != nullptr) trial.start_from(model_in(*start));
    *result = result_of(trial, fit(trial, control));
    const Summary& summary = result->record.summary;
    if (summary.is_worth_retrying) throw std::bad_alloc();
    if (summary.status == status::failed) fail("{}", summary.reason);
  });
  warn(notes);
  return {result, texts_of(notes)};
}

/// Each check's verdict, claim and detail.
std::vector<std::array<std::string, 3>> check(Plugins& plugins, Data& data, const Keys& keys) {
  std::vector<std::array<std::string, 3>> results;
  const auto take = [&](const CheckResult& result) { results.push_back({result.word(), result.claim, result.detail}); };
  plugins.run(1, data, [&] {
    Notes notes;
    const Trial trial = trial_for(plugins, data, keys, notes);
    const CheckListener listener{[](const std::string&) {}, take};
    check_plugins(trial.problem(trial.task->train()), trial.options.seed, listener);
    check_kernel(trial.options.kernel_function, trial.task->train().inputs().input.rows, trial.options.seed, listener);
  });
  return results;
}

py::dict summary_of(const TrialResult& result) {
  using namespace py::literals;
  const Summary& summary = result.record.summary;
  std::vector<double> rounds;
  std::ranges::transform(summary.rounds, std::back_inserter(rounds), &Bounds::primal);
  py::dict trace;
  for (const auto& [name, column] : columns_of(summary.trace)) trace[name] = array_of(column);
  return py::dict("rounds"_a = rounds, "trace"_a = trace, "status"_a = summary.status, "reason"_a = summary.reason,
                  "primal"_a = summary.primal, "dual"_a = summary.dual, "gap"_a = summary.gap(),
                  "passes"_a = summary.passes, "oracle_calls"_a = summary.oracle_calls, "seconds"_a = summary.seconds);
}

py::dict arrays_of(const TrialResult& result) {
  using namespace py::literals;
  const StoredModel& model = model_in(result);
  const Weights& weights = model.weights;
  py::dict arrays("input"_a = array_of(weights.input), "intercept"_a = array_of(weights.intercept),
                  "edge"_a = array_of(weights.edge), "constant"_a = array_of(transitions_of(model)),
                  "shift"_a = array_of(model.encoding.scaling.shift),
                  "factor"_a = array_of(model.encoding.scaling.factor));
  if (weights.pairs) arrays["pair_intercepts"] = array_of(weights.pairs->intercepts);
  if (const auto& expansion = weights.expansion) {
    const SparseRows& rows = expansion->support_vectors;
    arrays["support"] = py::make_tuple(array_of(rows.value), array_of(rows.column), array_of(rows.start));
    if (expansion->training_rows.size() == rows.count()) arrays["training_rows"] = array_of(expansion->training_rows);
  }
  return arrays;
}

py::dict dict_of(const Settings& settings) {
  py::dict values;
  for (const auto& [key, value] : settings) values[key.c_str()] = value;
  return values;
}

/// Each method uses its data up.
class OpenModel {
 public:
  OpenModel(const SharedResult& result, Plugins& plugins)
      : plugins_(plugins),
        predictor_({result, &model_in(*result)}, plugins.registry()),
        schema_(schema_for(predictor_.features().plugin(), model_in(*result).schema)) {
    warn(predictor_.notes());
  }

  bool predicts_scores() const { return predictor_.features().has(SSVM_PREDICTS_SCORES); }

  /// The different labels, and each line's number among them.
  py::tuple predict(Data& data, std::size_t threads) const {
    std::vector<std::string> names;
    std::vector<std::int64_t> numbers;
    answer(data, threads, [&](const Examples& examples) {
      std::unordered_map<std::string, std::int64_t> known;
      const Predictions predictions = predictor_.predict(examples);
      for (const std::string& label : predictions.predicted) {
        const auto [found, is_new] = known.try_emplace(label, std::ssize(names));
        if (is_new) names.push_back(label);
        numbers.push_back(found->second);
      }
    });
    return py::make_tuple(names, array_of(numbers));
  }

  py::tuple scores(Data& data, std::size_t threads, bool are_probabilities) const {
    Predictor::LineScores scores;
    answer(data, threads, [&](const Examples& examples) {
      scores = are_probabilities ? predictor_.probabilities(examples) : predictor_.decision_values(examples);
    });
    return py::make_tuple(scores.names, array_of(scores.values));
  }

  Array<double> hidden_states(Data& data, std::size_t threads) const {
    Matrix states;
    answer(data, threads, [&](const Examples& examples) { states = predictor_.hidden_states(examples).values; });
    return array_of(states);
  }

  /// For each example, pairs of its lines' labels and their score.
  py::list best_outputs(Data& data, std::size_t threads, std::size_t wanted, bool keeps_given) const {
    std::vector<Predictor::Alternatives> found;
    answer(
        data, threads,
        [&](const Examples& examples) {
          found = predictor_.best_outputs(examples, examples.data().all(), wanted, keeps_given);
          for (std::size_t e = 0; e < found.size(); ++e) {
            if (const auto line = found[e].unmet_line)
              refuse("{}: no output has the given labels", examples.data().where(e, *line));
          }
        },
        keeps_given);
    py::list examples;
    for (const Predictor::Alternatives& own : found) {
      py::list outputs;
      for (const auto& [labels, score] : own.outputs) outputs.append(py::make_tuple(labels, score));
      examples.append(outputs);
    }
    return examples;
  }

  /// Each metric's name, value and whether higher is better, the task's own first.
  py::list metrics(Data& data, std::size_t threads) const {
    Predictions predictions;
    std::map<std::string, double> values;
    answer(data, threads, [&](const Examples& examples) {
      if (examples.lacks_known_labels()) refuse("no label is known, so there is nothing to measure");
      predictions = predictor_.predict(examples);
      values = predictor_.metrics(predictions);
    });
    py::list metrics;
    for (const MetricKind& kind : metric_kinds(predictor_.features(), predictions))
      metrics.append(py::make_tuple(kind.name, values.at(kind.name), kind.higher_is_better));
    return metrics;
  }

 private:
  Dataset read(Data& data) const {
    // Only the reader of tables may change a schema, which the threads share.
    if (!data.frame) return data.read(schema_, Purpose::predicting);
    Schema own = schema_;
    return data.read(own, Purpose::predicting);
  }

  /// Does `work` on the data's examples, without the interpreter's lock.
  void answer(Data& data, std::size_t threads, const std::function<void(const Examples&)>& work,
              bool keeps_given = false) const {
    Notes notes;
    plugins_.run(threads, data, [&] {
      const auto examples = keeps_given ? predictor_.bind_given(read(data)) : predictor_.bind(read(data));
      notes = predictor_.review(*examples, data.allows_mismatch ? IfMismatch::warn : IfMismatch::stop);
      work(*examples);
    });
    warn(notes);
  }

  Plugins& plugins_;
  Predictor predictor_;
  mutable Schema schema_;
};

}  // namespace

void define_models(py::module_& module) {
  // These keep the interpreter's lock, so that h5py is not inside HDF5 at the same time.
  const auto load = [](const std::string& path) { return std::make_shared<TrialResult>(load_trial(path)); };
  const auto save = [](const TrialResult& result, const std::string& path) {
    h5::require_replaceable(path, "trial");
    save_trial(path, result);
  };
  py::class_<TrialResult, SharedResult>(module, "Model")
      .def_static("load", load)
      .def("save", save)
      .def("summary", summary_of)
      .def("arrays", arrays_of)
      .def("settings", [](const TrialResult& result) { return dict_of(result.record.settings); })
      .def("facts", [](const TrialResult& result) { return dict_of(result.record.facts); })
      .def("add_fact", [](TrialResult& result, const std::string& name,
                          const std::string& text) { result.record.facts[name] = text; })
      .def("labels", [](const TrialResult& result) { return model_in(result).fitted.labels; })
      .def("schema", [](const TrialResult& result) { return model_in(result).schema; })
      .def("set_first_index",
           [](TrialResult& result, const std::string& index) {
             if (result.model) result.model->schema.first_index = index;
           })
      .def("is_calibrated", [](const TrialResult& result) { return model_in(result).has_probabilities(); })
      .def("edge_feature_ids",
           [](const TrialResult& result) { return array_of(model_in(result).encoding.edge_feature_ids); })
      .def("feature_ids", [](const TrialResult& result) { return array_of(model_in(result).encoding.feature_ids); })
      .def("feature_names", [](const TrialResult& result) {
        FeatureNames names = feature_names(model_in(result).schema);
        names.insert(model_in(result).feature_names.begin(), model_in(result).feature_names.end());
        return names;
      });
  py::class_<OpenModel>(module, "Predictor")
      .def(py::init<const SharedResult&, Plugins&>(), py::keep_alive<1, 3>())
      .def("predicts_scores", &OpenModel::predicts_scores)
      .def("predict", &OpenModel::predict)
      .def("scores", &OpenModel::scores)
      .def("hidden_states", &OpenModel::hidden_states)
      .def("best_outputs", &OpenModel::best_outputs)
      .def("metrics", &OpenModel::metrics);
  module.def("train", train);
  module.def("check", check);
}

}  // namespace ssvm::python
