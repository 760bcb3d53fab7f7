#include "host/examples.hpp"

#include <algorithm>

#include "data/limits.hpp"
#include "host/label_spelling.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

/// Runs body(e) for each example, and turns a plugin's complaint into one about a line of the file.
template <class Body>
void for_each_example(const Dataset& data, const Body& body) {
  for (std::size_t e = 0; e < data.size(); ++e) {
    try {
      body(e);
    } catch (const PluginError& error) {
      refuse("{}: {}", data.where(e, error.line), error.what());
    }
  }
}

ExampleRows rows_made_by(const Instance& features, const Dataset& data, const std::vector<Example>& views) {
  struct Collected {
    RowCollector rows;
    std::vector<Feature> row;
  } collected;
  ssvm_sink sink{};
  sink.host = &collected;
  sink.row = [](void* host, std::size_t count, const std::uint64_t* ids, const double* values) {
    auto& [rows, row] = *static_cast<Collected*>(host);
    row.resize(count);
    for (std::size_t k = 0; k < count; ++k) row[k] = {ids[k], values[k]};
    rows.add(row);
  };
  Starts start{0};
  for_each_example(data, [&](std::size_t e) {
    features.call(features.features().rows, &views[e], &sink);
    start.push_back(collected.rows.count());
  });
  return {std::move(collected.rows).finish(), std::move(start)};
}

/// Two rows for each edge, as SSVM_SPLIT_EDGES has them.
ExampleRows split_edges(const Instance& features, const ExampleRows& edges) {
  if (features.features().is_antisymmetric == nullptr) features.blame("SSVM_SPLIT_EDGES needs is_antisymmetric()");
  std::vector<int> is_antisymmetric(edges.width());
  for (std::size_t c = 0; c < edges.width(); ++c)
    features.call(features.features().is_antisymmetric, edges.rows.ids()[c], &is_antisymmetric[c]);
  SparseRows rows;
  Starts start{0};
  for (std::size_t e = 0; e + 1 < edges.start.size(); ++e) {
    for (const bool wanted : {false, true}) {
      for (std::size_t r = 0; r < edges.count(e); ++r) {
        const RowView row = edges.at(e, r);
        for (std::size_t k = 0; k < row.size; ++k) {
          if ((is_antisymmetric[row.column[k]] != 0) == wanted) rows.add(row.column[k], row.value[k]);
        }
        rows.end_row();
      }
    }
    start.push_back(rows.count());
  }
  return {Rows(std::move(rows), edges.rows.ids()), std::move(start)};
}

/// Returns how many of the rows' features are left out.
std::size_t align(ExampleRows& rows, const std::vector<std::uint64_t>& ids) {
  if (rows.rows.ids() == ids) return 0;
  const auto unseen =
      std::ranges::count_if(rows.rows.ids(), [&](auto id) { return !std::ranges::binary_search(ids, id); });
  rows.rows = rows.rows.aligned_to(ids);
  return unseen;
}

bool has_potentials_of_states(const Instance& features) { return !features.has(SSVM_ITEMS | SSVM_NO_POTENTIALS); }

void require_sound_shape(const Instance& features, const Case& known) {
  const OutputKind& kind = features.outputs();
  for (std::size_t e = 0; e < known.edge_count; ++e) {
    if (std::max(known.edge(e).from, known.edge(e).to) >= known.parts || kind.has_items())
      features.blame("an edge of its shape is out of range");
  }
  const std::size_t labels = features.fitted().labels.size();
  const bool can_hide_states =
      has_potentials_of_states(features) && labels > 0 && known.states > 0 && known.states % labels == 0;
  if (features.has(SSVM_HIDDEN_STATES) && !can_hide_states) {
    features.blame("hidden states need potentials of states, and as many of those for each label");
  }
  if (features.has(SSVM_NO_POTENTIALS)) return;
  const std::size_t rows = kind.unary_rows(known);
  if (known.states > 0 && rows > limits::dense_entries / known.states) {
    features.blame(fmt::format("{} parts of {} states pass the limit of {} scores for one example", rows, known.states,
                               limits::dense_entries));
  }
  if (!features.fills_potentials() && !kind.scores_are_potentials(features.layout(), known)) {
    features.blame("the shape is not that of the score tables, so the plugin must define potentials()");
  }
}

}  // namespace

std::vector<Example> views_of(const Dataset& data, const ExampleRows& rows, std::span<const char* const> labels) {
  if (labels.empty()) labels = data.labels;
  std::vector<Example> views(data.size());
  for (std::size_t e = 0; e < views.size(); ++e) {
    const std::size_t first = data.example_start[e];
    Example& view = views[e];
    view.lines = data.example_start[e + 1] - first;
    view.labels = data.labelled ? &labels[first] : nullptr;
    view.targets = data.labelled ? &data.targets[first] : nullptr;
    view.fields = data.fields;
    view.text = data.text.data() + first * data.fields;
    view.rows = rows.rows.run(rows.start[e], rows.count(e));
    if (!data.edge_start.empty()) {
      view.edge_count = data.edge_start[e + 1] - data.edge_start[e];
      view.edges = data.edges.data() + data.edge_start[e];
    }
  }
  return views;
}

Examples::Examples(const Instance& features, std::shared_ptr<const Dataset> data, const Encoding* encoding)
    : data_(std::move(data)),
      inputs_{{data_->rows, data_->example_start}, {data_->edge_rows, data_->edge_start}},
      labels_(labels_for(features.plugin(), *data_, features.fitted().labels)),
      visible_labels_(features.has(SSVM_HIDDEN_STATES) ? features.fitted().labels.size() : 0),
      is_opaque_(features.plugin().opaque != nullptr) {
  if (features.features().rows != nullptr)
    inputs_.input = rows_made_by(features, *data_, views_of(*data_, inputs_.input, labels_));
  if (inputs_.edge.start.empty()) inputs_.edge.start.resize(data_->size() + 1);
  if (features.has(SSVM_SPLIT_EDGES)) inputs_.edge = split_edges(features, inputs_.edge);
  if (encoding != nullptr) {
    const Rows given = inputs_.input.rows;
    const std::size_t left_out = align(inputs_.input, encoding->feature_ids);
    const std::size_t unseen_inputs = encoding->omits_features ? 0 : left_out;
    unseen_features_ = unseen_inputs + align(inputs_.edge, encoding->edge_feature_ids);
    // A scaling has no scale for them, and leaves them out as it does a column that was constant.
    if (unseen_inputs > 0 && encoding->scaling.keeps_values()) inputs_.unseen = given.outside(encoding->feature_ids);
    inputs_.input.rows = encoding->scaling.apply(inputs_.input.rows);
  }
  views_ = views_of(*data_, inputs_.input, labels_);
  cases_.resize(views_.size());
  for_each_example(*data_, [&](std::size_t e) { describe_output(features, e); });
  link();
}

Examples::Examples(const Examples& unscaled, const Scaling& scaling)
    : data_(unscaled.data_),
      inputs_(unscaled.inputs_),
      labels_(unscaled.labels_),
      cases_(unscaled.cases_),
      truths_(unscaled.truths_),
      visible_labels_(unscaled.visible_labels_),
      is_opaque_(unscaled.is_opaque_),
      has_unknown_labels_(unscaled.has_unknown_labels_) {
  inputs_.input.rows = scaling.apply(inputs_.input.rows);
  views_ = views_of(*data_, inputs_.input, labels_);
  link();
}

void Examples::describe_output(const Instance& features, std::size_t example) {
  ssvm_case& task = cases_[example];
  task.example = &views_[example];
  if (is_opaque_) return;
  features.call(features.features().shape, task.example, &task.shape);
  const Case known(task);
  require_sound_shape(features, known);
  if (!data_->labelled) return;
  const OutputKind& kind = features.outputs();
  truths_.resize(truths_.size() + known.parts, kind.blank());
  const Output truth = std::span(truths_).last(known.parts);
  if (!truth.empty()) features.call(features.features().truth, &task, truth.data());
  if (!kind.normalize(truth)) features.blame("the truth has an item twice");
  // Where ? is a real label, the plugin cannot be told of an unknown one, and takes it for unseen.
  if (known.parts == known.example.lines && !data_->unknown.empty() && features.features().single_lines == 0 &&
      has_potentials_of_states(features)) {
    for (std::size_t line = 0; line < truth.size(); ++line) {
      if (truth[line] == SSVM_UNSEEN && is_unknown(*data_, known.example.labels[line])) truth[line] = SSVM_UNKNOWN;
    }
  }
  for (const std::int32_t state : kind.elements(truth)) {
    if (state == SSVM_UNKNOWN && has_potentials_of_states(features)) {
      has_unknown_labels_ = true;
    } else if (state < SSVM_UNSEEN || std::cmp_greater_equal(state, known.states / hidden_states(example))) {
      features.blame(fmt::format("the true {} {} is out of range", kind.noun(), state));
    }
  }
}

void Examples::link() {
  std::size_t first = 0;
  for (std::size_t e = 0; e < size(); ++e) {
    cases_[e].example = &views_[e];
    cases_[e].truth = data_->labelled ? truths_.data() + first : nullptr;
    first += cases_[e].shape.parts;
  }
}

std::size_t Examples::known_parts(std::size_t example) const {
  const Case task(cases_[example]);
  return task.parts - (has_unknown_labels_ ? std::ranges::count(task.truth, SSVM_UNKNOWN) : 0);
}

bool Examples::lacks_known_labels() const {
  return has_unknown_labels_ && std::ranges::count(truths_, SSVM_UNKNOWN) == std::ssize(truths_);
}

void Examples::stand_in(std::size_t example, std::vector<std::int32_t>& states) const {
  const auto hidden = static_cast<std::int32_t>(hidden_states(example));
  states.clear();
  for (const std::int32_t label : Case(cases_[example]).truth)
    states.push_back(label == SSVM_UNKNOWN ? 0 : label == SSVM_UNSEEN ? label : label * hidden);
}

Subset Examples::trainable(const Subset& examples) const {
  Subset result = examples;
  std::erase_if(result, [&](std::size_t e) { return (known_parts(e) == 0 && !is_opaque_) || data_->weight(e) == 0; });
  return result;
}

}  // namespace ssvm
