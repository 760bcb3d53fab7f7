#include "model/task.hpp"

#include <algorithm>
#include <set>
#include <ssvm/labels.hpp>

#include "data/limits.hpp"
#include "data/rare_features.hpp"
#include "host/label_spelling.hpp"
#include "model/evaluate.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

FittedState fit_on(const Plugin& plugin, const PluginRecord& record, const Dataset& data, const FittedState* fallback) {
  try {
    return fit_on_labels(plugin, record, data);
  } catch (const PluginError& error) {
    if (fallback != nullptr) return *fallback;
    refuse("{}: {}", data.where(0), error.what());
  }
}

std::shared_ptr<const Dataset> training_data(const Splits& data, const FitOptions& options) {
  const std::size_t min_count = options.min_count.value_or(0);
  return min_count > 1 ? std::make_shared<Dataset>(without_rare_features(*data.at("train"), min_count))
                       : data.at("train");
}

/// No search could reach such a truth, so the objective would not be the one that the user means. A plugin that
/// keeps one on purpose says so in a remark.
bool is_rejected(const Instance& features, const ssvm_case& task) {
  const ssvm_features& functions = features.features();
  if (functions.allows == nullptr || task.shape.parts == 0) return false;
  int allowed = 1;
  features.call(functions.allows, &task, task.truth, &allowed);
  const char* remark = nullptr;
  if (allowed == 0 && functions.remark != nullptr) features.call(functions.remark, &task, &remark);
  return allowed == 0 && remark == nullptr;
}

void require_sound_truths(const Instance& features, const Examples& train) {
  for (std::size_t e = 0; e < train.size(); ++e) {
    const ConstOutput truth = Case(train[e]).truth;
    const auto unseen = std::ranges::find(truth, SSVM_UNSEEN);
    if (unseen != truth.end()) {
      refuse("{}: the features plugin does not know this label", train.data().where(e, unseen - truth.begin()));
    }
    if (!train.is_latent(e) && is_rejected(features, train[e])) {
      refuse("{}: the truth of the example that starts here is not an output that {} allows", train.data().where(e),
             features.plugin().title());
    }
  }
}

/// The lines whose label has been read as unknown.
std::vector<std::pair<std::size_t, std::size_t>> unknown_lines(const Examples& examples) {
  std::vector<std::pair<std::size_t, std::size_t>> lines;  // each one's example, and its place there
  const Dataset& data = examples.data();
  if (!examples.is_latent()) return lines;
  for (const std::size_t e : data.all()) {
    const Case task(examples[e]);
    for (std::size_t line = 0; line < std::min(task.parts, task.example.lines); ++line) {
      if (task.truth[line] == SSVM_UNKNOWN && is_unknown(data, data.labels[data.example_start[e] + line]))
        lines.emplace_back(e, line);
    }
  }
  return lines;
}

void require_evident_unknown_label(const FittedState& fitted, const Examples& train) {
  if (!train.data().unknown.empty()) return;
  const auto is_punctuation = [](const std::string& label) { return has_word(". , ! ; : ... … 。 ， ！", label); };
  const auto other = std::ranges::find_if(fitted.labels, is_punctuation);
  const auto lines = unknown_lines(train);
  if (other == fitted.labels.end() || lines.empty()) return;
  reject({}, "{}: the label ? may stand for an unknown one, or be punctuation like {}; set `unknown` to ? or to none",
         train.data().where(lines.front().first, lines.front().second), cite(*other));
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

/// Names the labels, or members of label sets, that count as another spelling of the same number.
std::optional<Note> note_on_spellings(const FittedState& fitted, const Dataset& data) {
  constexpr std::size_t most_named = 3;
  const Labels known = Labels::of_distinct(fitted.labels);
  if (known.size() == 0 || !known.are_numbers()) return std::nullopt;
  std::set<const char*> seen;  // equal labels share their text
  std::vector<std::string> merges;
  std::size_t first_line = 0;
  for (std::size_t line = 0; line < data.lines() && merges.size() < most_named; ++line) {
    if (!seen.insert(data.labels[line]).second) continue;
    for (const std::string& member : members_of(data.labels[line])) {
      const std::int32_t index = known.find(member);
      if (index == SSVM_UNSEEN || known[index] == member) continue;
      if (merges.empty()) first_line = data.line_numbers[line];
      merges.push_back(fmt::format("{} is read as {}", cite(member), cite(known[index])));
    }
  }
  if (merges.empty()) return std::nullopt;
  return Note::remark("{}:{}: all labels are numbers, so {}", data.source, first_line, join(merges));
}

/// On the labels that training never saw, and what the features plugin remarks.
Notes notes_on_truths(const Instance& features, const Examples& examples) {
  constexpr std::size_t most_named = 10;
  struct Finding {
    Note::Level level;
    std::string first_place;
    std::size_t times = 0;
  };
  std::map<std::string, Finding> findings;  // by text
  const auto count = [&](Note::Level level, const std::string& text, std::size_t e, std::size_t line) {
    if (!findings.contains(text)) findings[text] = {level, examples.data().where(e, line)};
    ++findings[text].times;
  };
  for (std::size_t e = 0; e < examples.size(); ++e) {
    const Case task(examples[e]);
    const std::size_t labelled_parts = features.outputs().has_items() ? 0 : task.parts;
    for (std::size_t part = 0; part < labelled_parts; ++part) {
      if (task.truth[part] != SSVM_UNSEEN) continue;
      const std::size_t line = std::min(part, task.example.lines - 1);
      std::string text =
          fmt::format("the label {} was not seen in training, and counts as an error", cite(task.example.labels[line]));
      if (findings.size() >= most_named && !findings.contains(text))
        text = "yet more labels were not seen in training, and count as errors";
      count(Note::Level::warning, text, e, line);
    }
    const char* remark = nullptr;
    if (features.features().remark != nullptr) features.call(features.features().remark, &examples[e], &remark);
    if (remark != nullptr) count(Note::Level::remark, remark, e, 0);
  }
  Notes notes;
  for (const auto& [text, finding] : findings) {
    const Note note =
        Note::remark("{}: {} ({} in this file)", finding.first_place, text, count_of(finding.times, "time"));
    notes.push_back(note.as(finding.level).about(text));
  }
  return notes;
}

}  // namespace

std::shared_ptr<const Dataset> grouped_for(const Plugin& features, std::shared_ptr<const Dataset> data) {
  return features.features_table.single_lines != 0 && data->grouped ? std::make_shared<Dataset>(single_lines(*data))
                                                                    : std::move(data);
}

Task::Task(const Splits& data, const Plugin& plugin, const FitOptions& options, const FittedState* fallback)
    : Task(data, plugin, options, fallback, grouped_for(plugin, training_data(data, options))) {}

Task::Task(const Splits& data, const Plugin& plugin, const FitOptions& options, const FittedState* fallback,
           std::shared_ptr<const Dataset> train)
    : features_(plugin, options.features, fit_on(plugin, options.features, *train, fallback)),
      unscaled_(std::make_shared<Examples>(features_, std::move(train))) {
  require_sound_truths(features_, *unscaled_);
  require_evident_unknown_label(features_.fitted(), *unscaled_);
  const ExampleRows& input = unscaled_->inputs().input;
  const ExampleRows& edge = unscaled_->inputs().edge;
  encoding_ = {input.rows.ids(), edge.rows.ids(), {}, options.min_count > 1};
  require_weights_fit(features_.layout(), encoding_, unscaled_->data().source);
  const Scale scale = options.scale.value_or(Scale::none);
  is_scaled_ =
      scale != Scale::none || has_missing_values(input.rows) || !unscaled_->data().feature_groups.counts.empty();
  // Later tables may lack values too. Other data cannot, and a mean for each of a million features is a waste.
  if (is_scaled_ || unscaled_->data().is_table) encoding_.scaling = fit_scaling(scale);
  encoding_.scaling.is_sublinear = options.sublinear_tf.value_or(false);
  splits_["train"] = is_scaled_ ? std::make_shared<Examples>(*unscaled_, encoding_.scaling) : unscaled_;
  for (const auto& [split, held_out] : data) {
    if (split != "train")
      splits_[split] = std::make_shared<Examples>(features_, grouped_for(plugin, held_out), &encoding_);
    if (splits_[split]->lacks_known_labels()) refuse("{}: no label is known", held_out->where(0));
  }
}

Scaling Task::fit_scaling(Scale scale) const {
  const ExampleRows& input = unscaled_->inputs().input;
  const Dataset& data = unscaled_->data();
  const bool has_own_rows = features_.features().rows != nullptr;
  return Scaling::fit(scale, input.rows, input.start, data.all(), data.weights,
                      has_own_rows ? FeatureGroups() : data.feature_groups);
}

std::vector<std::int32_t> Task::strata() const {
  std::vector<std::int32_t> classes(train().size());
  for (std::size_t e = 0; e < classes.size(); ++e) {
    if (train()[e].shape.parts != 1 || features_.outputs().has_items())
      return std::vector<std::int32_t>(classes.size());
    classes[e] = *train()[e].truth;
  }
  return classes;
}

double Task::default_gamma(GammaRule rule) const {
  const ExampleRows& input = train().inputs().input;
  auto spread = static_cast<double>(input.rows.width());
  if (rule == GammaRule::features_times_variance) spread *= variance_of_entries(input.rows);
  if (rule == GammaRule::sum_of_variances)
    spread = total_variance(input.rows, input.start, train().data().all(), train().data().weights);
  return spread > 0 ? 1 / spread : 1;
}

std::optional<double> Task::unit_of_targets() const {
  const Dataset& data = train().data();
  if (!data.is_table || !data.is_file || label_kind(features_, train()) != LabelKind::numbers) return std::nullopt;
  const double variance = total_variance(Rows::dense(data.targets, 1), data.example_start, data.all(), data.weights);
  return variance > 0 && std::isfinite(variance) ? std::optional(std::sqrt(variance)) : std::nullopt;
}

Notes notes_on(const Instance& features, const Examples& examples) {
  const Dataset& data = examples.data();
  Notes notes = data.notes;
  if (const auto note = note_on_spellings(features.fitted(), data)) notes.push_back(*note);
  if (const auto lines = unknown_lines(examples); !lines.empty()) {
    notes.push_back(Note::remark("{}: the label {} is read as unknown ({} in this file); see data.unknown",
                                 data.where(lines.front().first, lines.front().second),
                                 cite(data.unknown.empty() ? unknown_label : data.unknown),
                                 count_of(lines.size(), "time")));
  }
  if (examples.unseen_features() > 0 && !data.holds_text) {
    notes.push_back(
        Note::remark("{}: {} not seen in training", data.source, count_of(examples.unseen_features(), "feature")));
  }
  if (!data.labelled) return notes;
  std::ranges::move(notes_on_truths(features, examples), std::back_inserter(notes));
  return notes;
}

}  // namespace ssvm
