#include "experiment/corpus.hpp"

#include <algorithm>
#include <ssvm/labels.hpp>

#include "data/generators.hpp"
#include "support/hash.hpp"

namespace ssvm {
namespace {

constexpr std::array split_names{"train", "validation", "test"};

void generate_splits(const Settings& settings, Corpus& corpus) {
  corpus.schema.format = "svmlight";
  for (const auto& [split, key] : {std::pair("train", "data.examples"), std::pair("test", "data.test_examples")}) {
    if (settings.count(key) == 0) continue;
    corpus.splits[split] = std::make_shared<Dataset>(
        generate(settings.text("data.generator"), settings.count(key), hash(split, settings.count("experiment.seed"))));
  }
}

void read_splits(const Point& point, Corpus& corpus) {
  const Settings& settings = point.settings;
  Schema& schema = corpus.schema;
  schema.format = settings.text("data.format");
  schema.encoding = settings.text("data.encoding");
  for (const std::string split : split_names) {
    const std::string key = "data." + split;
    if (!settings.contains(key)) continue;
    const DataFiles files{settings.text(key)};
    if (files.examples != "-" && !std::filesystem::exists(files.examples)) {
      point.reject({key.c_str()}, "{}: there is no file {}", key, files.examples);
    }
    Dataset data = split == "train" ? read_training(files, schema) : read_like_training(files, schema);
    if (!data.labelled)
      refuse("{}: {} has no labels to measure by; for predictions, use `ssvm predict`", data.where(0), key);
    corpus.splits[split] = std::make_shared<Dataset>(std::move(data));
  }
}

}  // namespace

std::string take_corpus_keys(Point& point) {
  std::vector<std::string> keys;
  if (point.has("data.generator")) {
    if (point.has("data.train"))
      point.reject({"data.generator"}, "data.generator stands in place of data.train; give one");
    keys = {"data.generator", "data.examples", "data.test_examples", "experiment.seed"};
  } else {
    if (!point.has("data.train")) point.reject({}, "there is no data: set data.train to a file, or data.generator");
    keys = {"data.train", "data.validation", "data.test", "data.format", "data.encoding"};
  }
  std::string identity;
  for (const std::string& key : keys) identity += point.text(key) + '\n';
  return identity;
}

Corpus load_corpus(const Point& point) {
  Corpus corpus;
  point.has("data.generator") ? generate_splits(point.settings, corpus) : read_splits(point, corpus);
  for (const auto& [split, data] : corpus.splits) {
    corpus.content_hash = hash(fmt::format("{} {}", split, data->content_hash), corpus.content_hash);
  }
  return corpus;
}

std::string guess_features(const Corpus& corpus) {
  const Dataset& data = corpus.train();
  if (data.names_documents) {
    refuse("{} has #docid comments, so it may hold rankings; set features.name to ranking, or to chain", data.source);
  }
  if (data.grouped) return "chain";
  if (std::ranges::any_of(data.targets, [](double target) { return std::abs(target - std::round(target)) > 0; })) {
    Labels distinct;
    for (std::size_t line = 0; line < data.lines() && distinct.size() <= 2; ++line) distinct.add(data.labels[line]);
    if (distinct.size() > 2 && std::ranges::none_of(data.targets, [](double target) { return std::isnan(target); })) {
      return "regression";
    }
  }
  Labels labels;
  for (const std::string_view label : data.labels) {
    if (label.find(',') != std::string_view::npos) return "multilabel";
    if (!label.empty()) labels.add(label);
  }
  return labels.size() == 2 ? "binary" : "multiclass";
}

}  // namespace ssvm
