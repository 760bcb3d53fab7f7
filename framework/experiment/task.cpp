#include "experiment/task.hpp"

#include <algorithm>

#include "data/limits.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

Corpus grouped_corpus(const Plugin& features, Corpus corpus) {
  for (auto& entry : corpus.splits) entry.second = grouped_for(features, entry.second);
  return corpus;
}

Instance fitted_features(const Plugin& plugin, const PluginRecord& record, const Dataset& data) {
  try {
    return {plugin, record, Instance::fit(plugin, record, views_of(data, {data.rows, data.example_start}))};
  } catch (const PluginError& error) {
    refuse("{}: {}", data.where(0), error.what());
  }
}

void require_known_truths(const Examples& train) {
  for (std::size_t e = 0; e < train.size(); ++e) {
    const ConstOutput truth = Case(train[e]).truth;
    const auto unseen = std::ranges::find(truth, SSVM_UNSEEN);
    if (unseen == truth.end()) continue;
    refuse("{}: the features plugin does not know this label", train.data().where(e, unseen - truth.begin()));
  }
}

void require_weights_fit(const Layout& layout, const Encoding& encoding, const std::string& source) {
  const auto cells = [](std::size_t rows, std::size_t columns) {
    return static_cast<double>(rows) * static_cast<double>(columns);
  };
  const double weights = cells(encoding.feature_ids.size(), layout.input.columns) +
                         cells(encoding.edge_feature_ids.size(), layout.edge.columns) +
                         cells(layout.constant.rows, layout.constant.columns);
  if (weights > limits::dense_entries) {
    refuse("{}: the model would have {:.3g} weights, and the limit is {}", source, weights, limits::dense_entries);
  }
}

}  // namespace

std::shared_ptr<const Dataset> grouped_for(const Plugin& features, std::shared_ptr<const Dataset> data) {
  return features.features_table.single_lines != 0 && data->grouped ? std::make_shared<Dataset>(single_lines(*data))
                                                                    : std::move(data);
}

Task::Task(const Corpus& corpus, const Plugin& plugin, const PluginRecord& record, std::string scale)
    : corpus_(grouped_corpus(plugin, corpus)),
      scale_(std::move(scale)),
      features_(fitted_features(plugin, record, corpus_.train())),
      unscaled_(std::make_shared<Examples>(features_, corpus_.splits.at("train"))) {
  require_known_truths(*unscaled_);
  const auto& [input, edge] = unscaled_->inputs();
  encoding_ = {input.rows->ids, edge.rows->ids, {}};
  require_weights_fit(features_.layout(), encoding_, corpus_.train().source);
  if (scale_ != "none") encoding_.scaling = Scaling::fit(scale_, *input.rows, input.start, corpus_.train().all());
  for (const auto& [split, data] : corpus_.splits) {
    splits_[split] = split != "train"   ? std::make_shared<Examples>(features_, data, &encoding_)
                     : scale_ != "none" ? std::make_shared<Examples>(*unscaled_, encoding_.scaling)
                                        : unscaled_;
  }
}

std::shared_ptr<const Examples> Task::scaled_for(const Subset& fold) const {
  if (scale_ == "none") return unscaled_;
  const ExampleRows& input = unscaled_->inputs().input;
  return std::make_shared<Examples>(*unscaled_, Scaling::fit(scale_, *input.rows, input.start, fold));
}

std::vector<std::int32_t> Task::strata() const {
  std::vector<std::int32_t> classes(train().size());
  for (std::size_t e = 0; e < classes.size(); ++e) {
    if (train()[e].shape.parts != 1) return std::vector<std::int32_t>(classes.size());
    classes[e] = *train()[e].truth;
  }
  return classes;
}

double Task::default_gamma() const {
  const SparseRows& rows = *train().inputs().input.rows;
  const auto cells = static_cast<double>(rows.count() * rows.width);
  double mean = 0;
  for (const double value : rows.value) mean += value / cells;
  double squares = (cells - static_cast<double>(rows.value.size())) * mean * mean;
  for (const double value : rows.value) squares += (value - mean) * (value - mean);
  return squares > 0 ? static_cast<double>(rows.count()) / squares : 1;
}

std::vector<std::string> notes_on(const Examples& examples) {
  const Dataset& data = examples.data();
  std::vector<std::string> notes = data.notes;
  if (examples.unseen_features() > 0) {
    notes.push_back(fmt::format("{}: {} not seen in training, and given no weight", data.source,
                                count_of(examples.unseen_features(), "feature")));
  }
  std::size_t unseen = 0;
  std::string first;
  for (std::size_t e = 0; e < examples.size(); ++e) {
    const ConstOutput truth = Case(examples[e]).truth;
    for (std::size_t part = 0; part < truth.size(); ++part) {
      if (truth[part] != SSVM_UNSEEN || unseen++ > 0) continue;
      const std::size_t line = std::min(part, examples[e].example->lines - 1);
      first = fmt::format("{}: {}", data.where(e, line), cite(examples[e].example->labels[line]));
    }
  }
  if (unseen > 0) {
    notes.push_back(
        fmt::format("{} is a label not seen in training; those count as errors ({})", first, count_of(unseen, "time")));
  }
  return notes;
}

}  // namespace ssvm
