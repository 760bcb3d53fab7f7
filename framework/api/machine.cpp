#include <algorithm>
#include <ssvm/ssvm.hpp>

#include "model/predictor.hpp"
#include "readers/label_names.hpp"
#include "trial/result.hpp"

namespace ssvm {
namespace {

Dataset dataset_of(const Data& examples) {
  RowCollector rows;
  std::vector<Feature> row;
  std::vector<std::string> labels;
  Starts example_start{0};
  for (const std::vector<Line>& example : examples) {
    for (const Line& line : example) {
      labels.push_back(line.label);
      row.clear();
      for (const auto& [index, value] : line.features) {
        if (!std::isfinite(value))
          refuse("example {}: the value of feature {} is not a finite number", example_start.size() - 1, index);
        row.push_back({index, value});
      }
      rows.add(row);
    }
    if (!example.empty()) example_start.push_back(labels.size());
  }
  Dataset data = Dataset::of(std::move(rows).finish(), labels, example_start);
  data.content_hash = content_hash_of(data);
  return data;
}

const StoredModel& model_in(const TrialResult& result) {
  if (!result.model) fail("training failed: {}", result.record.summary.reason);
  return *result.model;
}

TrialResult train_one(const Experiment& with_data, const Machine::Keys& keys) {
  Experiment experiment = with_data;
  experiment.source = "the keys";
  for (const auto& [key, value] : keys) experiment.assignments.push_back({key, {value}, experiment.source, {}});
  const Registry registry;
  Notes notes;
  const Trial trial = only_trial(experiment, registry, notes);
  return result_of(trial, fit(trial));
}

}  // namespace

struct Machine::State {
  explicit State(TrialResult trained) : result(std::move(trained)), predictor(model_in(result), registry) {}

  std::vector<std::string> predict(Dataset data) const {
    return predictor.predict(*predictor.bind(std::move(data))).predicted;
  }

  Registry registry;
  TrialResult result;
  Predictor predictor;
};

Machine Machine::train(const Data& data, const Keys& keys) {
  Experiment experiment;
  experiment.given_data = [&](Schema& schema) {
    Dataset examples = dataset_of(data);
    if (!examples.labelled) refuse("the data has no labels to train on");
    schema.format = "svmlight";
    apply_label_rules(examples, schema);
    return examples;
  };
  return Machine(std::make_shared<State>(train_one(experiment, keys)));
}

Machine Machine::train_on_file(const std::string& path, const Keys& keys) {
  Keys with_file = keys;
  with_file["data.train"] = path;
  return Machine(std::make_shared<State>(train_one({}, with_file)));
}

Machine Machine::load(const std::string& path) { return Machine(std::make_shared<State>(load_trial(path))); }

void Machine::save(const std::string& path) const {
  h5::require_replaceable(path, "trial");
  save_trial(path, state_->result);
}

std::vector<std::string> Machine::predict(const Data& data) const { return state_->predict(dataset_of(data)); }

std::vector<std::string> Machine::predict_file(const std::string& path, const std::string& edges) const {
  Schema schema = schema_for(state_->predictor.features().plugin(), model_in(state_->result).schema);
  return state_->predict(read_data({path, edges}, schema, Purpose::predicting));
}

const std::string& Machine::status() const { return state_->result.record.summary.status; }
double Machine::primal() const { return state_->result.record.summary.primal; }
double Machine::gap() const { return state_->result.record.summary.gap(); }

}  // namespace ssvm
