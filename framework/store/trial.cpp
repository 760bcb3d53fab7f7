#include "store/trial.hpp"

#include <algorithm>
#include <unordered_map>

#include "support/error.hpp"

namespace ssvm {
namespace {

using h5::Group;

constexpr std::array<std::pair<const char*, std::vector<double> Reliability::*>, 3> reliability_columns{
    {{"confidence", &Reliability::confidence}, {"accuracy", &Reliability::accuracy}, {"count", &Reliability::count}}};

void write_bounds(const Group& group, const std::vector<Bounds>& series) {
  for (const auto& [name, column] : columns_of(series)) group.write(name, column);
}

/// Older files have no processor time and no calls.
std::vector<Bounds> read_bounds(const Group& group) {
  std::vector<Bounds> series(group.read<double>("seconds").size());
  for (const auto& [name, member] : trace_columns) {
    const auto column = group.has(name) ? group.read<double>(name) : std::vector<double>(series.size(), NAN);
    for (std::size_t i = 0; i < series.size(); ++i) series[i].*member = column.at(i);
  }
  return series;
}

void write_summary(const Group& root, const Summary& summary) {
  root.set_all({{"status", summary.status},
                {"reason", summary.reason},
                {"primal", summary.primal},
                {"dual", summary.dual},
                {"gap", summary.gap()},
                {"passes", summary.passes},
                {"train_seconds", summary.seconds},
                {"oracle_calls", summary.oracle_calls}});
  if (summary.is_worth_retrying) root.set("retry", 1.0);
  write_bounds(root.create("trace"), summary.trace);
  if (!summary.rounds.empty()) write_bounds(root.create("rounds"), summary.rounds);
}

Summary read_summary(const Group& root) {
  const Settings about = root.attributes();
  Summary summary{{about.number("train_seconds"), about.number("passes"), about.number("primal"), about.number("dual")},
                  about.text("status"),
                  about.text("reason"),
                  {},
                  about.contains("retry")};
  summary.oracle_calls = about.number("oracle_calls");
  summary.trace = read_bounds(root.open("trace"));
  if (root.has("rounds")) summary.rounds = read_bounds(root.open("rounds"));
  return summary;
}

void write_metrics(const Group& root, const TrialRecord& record) {
  const Group metrics = root.create("metrics");
  for (const auto& [split, values] : record.metrics) metrics.create(split).set_all(values);
  const Group folds = root.create("folds");
  for (const auto& [name, values] : record.fold_metrics) folds.write(name, values);
  const Group repeats = root.create("repeats");
  for (const auto& [name, values] : record.repeat_metrics) repeats.write(name, values);
  const Group kinds = root.create("metric_kinds");
  for (std::size_t m = 0; m < record.metric_kinds.size(); ++m) {
    const MetricKind& kind = record.metric_kinds[m];
    kinds.create(std::to_string(m))
        .set_all({{"name", kind.name},
                  {"higher_is_better", flag(kind.higher_is_better)},
                  {"root", flag(kind.root)},
                  {"pooled", flag(kind.is_pooled)}});
  }
}

void read_metrics(const Group& root, TrialRecord& record) {
  const Group metrics = root.open("metrics");
  for (const std::string& split : metrics.children()) record.metrics[split] = metrics.open(split).attributes();
  const Group folds = root.open("folds");
  for (const std::string& name : folds.children()) record.fold_metrics[name] = folds.read<double>(name);
  if (root.has("repeats")) {
    for (const std::string& name : root.open("repeats").children())
      record.repeat_metrics[name] = root.open("repeats").read<double>(name);
  }
  const Group kinds = root.open("metric_kinds");
  for (std::size_t m = 0; kinds.has(std::to_string(m)); ++m) {
    const Settings kind = kinds.open(std::to_string(m)).attributes();
    record.metric_kinds.push_back(
        {kind.text("name"), kind.is_set("higher_is_better"), kind.is_set("root"), kind.is_set("pooled")});
  }
}

void write_predictions(const Group& group, const Predictions& predictions, std::size_t metric_count) {
  std::vector<std::string> names;
  std::unordered_map<std::string_view, std::uint32_t> index_of;
  const auto indices = [&](const std::vector<std::string>& labels) {
    std::vector<std::uint32_t> result;
    for (const std::string& label : labels) {
      const auto [entry, is_new] = index_of.try_emplace(label, names.size());
      if (is_new) names.push_back(label);
      result.push_back(entry->second);
    }
    return result;
  };
  group.write("truth", indices(predictions.truth));
  group.write("predicted", indices(predictions.predicted));
  group.write_texts("names", names);
  group.write("example_start", predictions.example_start);
  group.set("label_kind", static_cast<double>(predictions.kind));
  group.write_texts("labels", predictions.labels);
  if (!predictions.scores.empty()) group.write("scores", predictions.scores);
  std::vector<double> ratios;
  for (const Ratio& ratio : predictions.ratios) ratios.insert(ratios.end(), {ratio.numerator, ratio.denominator});
  group.write("ratios", ratios, {predictions.ratios.size() / metric_count, metric_count, 2});
}

LabelKind label_kind_in_version_1(const Group& root, const std::string& split) {
  const Settings facts = root.open("facts").attributes();
  const Settings metrics = root.open("metrics").open(split).attributes();
  if (facts.is_set("lines_have_labels"))
    return metrics.contains("chunk_f1") ? LabelKind::chunk_tags : LabelKind::classes;
  return facts.text("structure") == "label-set" && !metrics.contains("map") ? LabelKind::sets : LabelKind::other;
}

}  // namespace

double TrialRecord::metric(const std::string& split, const std::string& name) const {
  const auto found = metrics.find(split);
  return found != metrics.end() && found->second.contains(name) ? found->second.number(name) : NAN;
}

void save_trial(const std::filesystem::path& path, const TrialResult& result) {
  const TrialRecord& record = result.record;
  h5::write_file(path, "trial", [&](const Group& root) {
    root.set("id", record.id);
    write_summary(root, record.summary);
    root.create("settings").set_all(record.settings);
    root.create("facts").set_all(record.facts);
    root.create("provenance").set_all(record.provenance);
    write_metrics(root, record);
    if (!record.reliability.count.empty()) {
      const Group reliability = root.create("reliability");
      for (const auto& [name, member] : reliability_columns) reliability.write(name, record.reliability.*member);
    }
    if (result.model) write_model(root.create("model"), *result.model);
    const Group held_out = root.create("predictions");
    for (const auto& [split, predictions] : result.held_out) {
      write_predictions(held_out.create(split), predictions,
                        std::ranges::count(record.metric_kinds, false, &MetricKind::is_pooled));
    }
  });
}

TrialResult load_trial(const std::filesystem::path& path) {
  TrialResult result{load_record(path), load_model(path), {}};
  for (const std::string& split : held_out_splits(path)) result.held_out[split] = load_predictions(path, split);
  return result;
}

TrialRecord load_record(const std::filesystem::path& path) {
  TrialRecord record;
  h5::read_file(path, "trial", [&](const Group& root) {
    record.id = root.attributes().text("id");
    record.summary = read_summary(root);
    record.settings = root.open("settings").attributes();
    record.facts = root.open("facts").attributes();
    record.provenance = root.open("provenance").attributes();
    read_metrics(root, record);
    if (!root.has("reliability")) return;
    for (const auto& [name, member] : reliability_columns)
      record.reliability.*member = root.open("reliability").read<double>(name);
  });
  return record;
}

StoredModel load_model(const std::filesystem::path& path) {
  StoredModel model;
  h5::read_file(path, "trial", [&](const Group& root) {
    if (!root.has("model")) refuse("{}: the trial has no model: {}", path.string(), root.attributes().text("reason"));
    model = read_model(root.open("model"));
  });
  return model;
}

std::vector<std::string> held_out_splits(const std::filesystem::path& path) {
  std::vector<std::string> splits;
  h5::read_file(path, "trial", [&](const Group& root) { splits = root.open("predictions").children(); });
  return splits;
}

Predictions load_predictions(const std::filesystem::path& path, const std::string& split) {
  Predictions predictions;
  h5::read_file(path, "trial", [&](const Group& root) {
    const Group group = root.open("predictions").open(split);
    const std::vector<std::string> names = group.read_texts("names");
    for (const auto index : group.read<std::uint32_t>("truth")) predictions.truth.push_back(names.at(index));
    for (const auto index : group.read<std::uint32_t>("predicted")) predictions.predicted.push_back(names.at(index));
    predictions.example_start = group.read<std::uint64_t>("example_start");
    if (group.has("scores")) predictions.scores = group.read<double>("scores");
    if (group.has("labels")) predictions.labels = group.read_texts("labels");
    const Settings about = group.attributes();
    predictions.kind = about.contains("label_kind") ? static_cast<LabelKind>(about.count("label_kind"))
                                                    : label_kind_in_version_1(root, split);
    const auto ratios = group.read<double>("ratios");
    for (std::size_t at = 0; at + 1 < ratios.size(); at += 2)
      predictions.ratios.push_back({ratios[at], ratios[at + 1]});
  });
  return predictions;
}

}  // namespace ssvm
