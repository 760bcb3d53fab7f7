#include "report/outside.hpp"

#include <nlohmann/json.hpp>
#include <set>
#include <ssvm/labels.hpp>

#include "model/metrics/of_chunks.hpp"
#include "readers/conllu.hpp"
#include "readers/text_file.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

struct PredictedLine {
  std::string label;
  std::size_t number;
};

/// As `ssvm predict` writes a sequence back.
std::vector<std::string> labels_in_json(std::string_view line) {
  const auto record = nlohmann::json::parse(line, nullptr, false);
  if (!record.is_object() || !record.contains("prediction")) return {std::string(line)};
  std::vector<std::string> labels;
  for (const nlohmann::json& label : record["prediction"])
    labels.push_back(label.is_string() ? label.get<std::string>() : label.dump());
  return labels;
}

/// The last column, unless the line is shaped like the data's own, whose label is in another.
std::string label_in_columns(const std::vector<std::string>& cells, const Schema& schema) {
  const bool is_like_data = cells.size() == schema.fields && is_digits(schema.label);
  return is_like_data ? cells.at(std::stoul(schema.label) - 1) : cells.back();
}

std::vector<std::string> labels_on(std::string_view line, const Schema& schema) {
  if (line.empty()) return {""};
  if (line.starts_with("-DOCSTART-")) return {};
  if (schema.format == "jsonl") return labels_in_json(line);
  if (!has_word("conll conllu", schema.format)) return {std::string(line)};
  const std::vector<std::string> cells = conllu_cells(line);
  if (cells.size() >= conllu_fields && is_extra_node(cells[0])) return {};
  if (schema.format == "conll") return {label_in_columns(cells, schema)};
  return {cells.size() == conllu_fields ? cells[head_field] + ':' + cells[head_field + 1] : std::string(line)};
}

/// A blank line ends a sentence, or is an empty set of labels. In a column file, # starts a comment or is a token. And
/// the rows that have no true label may have been answered or not. The number of lines tells which.
std::vector<PredictedLine> predicted_lines(const std::string& path, const Reference& reference) {
  TextFile file(path);
  const std::string text(file.rest());
  std::vector<PredictedLine> all;
  std::vector<PredictedLine> uncommented;
  std::string_view rest = text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = trim(take_line(rest));
    if (line.empty() && reference.truth.kind != LabelKind::sets) continue;
    for (const std::string& label : labels_on(line, reference.schema)) {
      all.push_back({label, number});
      if (!line.starts_with('#')) uncommented.push_back(all.back());
    }
  }
  const std::size_t wanted = reference.truth.truth.size();
  for (const std::vector<PredictedLine>* lines : {&all, &uncommented}) {
    if (lines->size() == wanted) return *lines;
    if (lines->size() != reference.is_measured.size()) continue;
    std::vector<PredictedLine> measured;
    for (std::size_t line = 0; line < lines->size(); ++line) {
      if (reference.is_measured[line]) measured.push_back((*lines)[line]);
    }
    if (measured.size() == wanted) return measured;
  }
  refuse("{} has {}, and the data has {}", path, count_of(uncommented.size(), "prediction"), wanted);
}

/// As the truth is spelt, where 1.0 and +1 are one label.
std::string respelt(const std::string& label, const Labels& known, LabelKind kind) {
  std::vector<std::string> members = kind == LabelKind::sets ? members_of(label) : std::vector{label};
  for (std::string& member : members) {
    if (const std::int32_t index = known.find(member); index != SSVM_UNSEEN) member = known[index];
  }
  return kind == LabelKind::sets ? set_of(members) : members.front();
}

/// The head, and the relation without its subtype.
std::pair<std::string, std::string> arc_of(const std::string& label) {
  std::vector<std::string> parts = split(label, ':');
  parts.resize(2);
  return {parts[0], parts[1]};
}

/// Adds the ratios of each example in turn.
class LabelMeasurer {
 public:
  LabelMeasurer(Predictions& predictions, bool are_trees)
      : predictions_(predictions),
        are_trees_(are_trees),
        has_relations_(are_trees && !arc_of(predictions.truth.front()).second.empty()) {}

  std::vector<MetricKind> kinds() const {
    if (predictions_.kind == LabelKind::numbers) return {{"rmse", false, true}, {"mae"}};
    if (has_relations_) return {{"las", true}, {"uas", true}};
    if (are_trees_) return {{"uas", true}};
    std::vector<MetricKind> kinds;
    if (predictions_.kind == LabelKind::chunk_tags) {
      for (const char* name : chunk_metrics) kinds.push_back({name, true});
    }
    kinds.push_back({"error"});
    return kinds;
  }

  void measure(std::size_t example) {
    const std::size_t first = predictions_.example_start[example];
    const std::size_t lines = predictions_.example_start[example + 1] - first;
    truth_ = std::span(predictions_.truth).subspan(first, lines);
    predicted_ = std::span(predictions_.predicted).subspan(first, lines);
    if (predictions_.kind == LabelKind::numbers) return measure_numbers();
    if (predictions_.kind == LabelKind::sets) return measure_set();
    if (has_relations_) add_share([](const auto& truth, const auto& guess) { return arc_of(truth) == arc_of(guess); });
    if (are_trees_)
      return add_share([](const auto& truth, const auto& guess) { return arc_of(truth).first == arc_of(guess).first; });
    if (predictions_.kind == LabelKind::chunk_tags) measure_tags();
    add_share(std::not_equal_to());
  }

 private:
  /// Of the lines whose labels are known.
  template <class Counts>
  void add_share(const Counts& counts) {
    Ratio share{};
    for (std::size_t line = 0; line < truth_.size(); ++line) {
      if (truth_[line].empty()) continue;
      ++share.denominator;
      if (counts(truth_[line], predicted_[line])) ++share.numerator;
    }
    predictions_.ratios.push_back(share);
  }

  void measure_numbers() {
    const double error = to_number(predicted_[0]).value_or(NAN) - to_number(truth_[0]).value_or(NAN);
    predictions_.ratios.insert(predictions_.ratios.end(), {{error * error, 1}, {std::abs(error), 1}});
  }

  void measure_set() {
    const std::vector<std::string> truth = members_of(truth_[0]);
    std::set<std::string> wrong(truth.begin(), truth.end());
    for (const std::string& member : members_of(predicted_[0])) {
      if (wrong.erase(member) == 0) wrong.insert(member);
    }
    predictions_.ratios.push_back({static_cast<double>(wrong.size()), static_cast<double>(predictions_.labels.size())});
  }

  void measure_tags() {
    std::vector<const char*> tags;
    for (const std::string& tag : truth_) tags.push_back(tag.empty() ? "?" : tag.c_str());
    std::array<Ratio, chunk_metrics.size()> ratios{};
    measure_chunks(tags, predicted_, ratios.data());
    predictions_.ratios.insert(predictions_.ratios.end(), ratios.begin(), ratios.end());
  }

  Predictions& predictions_;
  bool are_trees_, has_relations_;
  std::span<const std::string> truth_, predicted_;
};

/// A file whose labels are coded otherwise would look like a poor system.
void look_for_other_labels(const std::string& path, const Predictions& own, Notes& notes) {
  std::set<std::string> known(own.labels.begin(), own.labels.end());
  known.insert(own.truth.begin(), own.truth.end());
  const auto is_other = [&](const std::string& label) { return !known.contains(label); };
  const std::size_t count = std::ranges::count_if(own.predicted, is_other);
  if (count == 0) return;
  const Note note =
      Note::warning("{}: {} of its {} are no label of the data, such as {}", path, count,
                    count_of(own.predicted.size(), "prediction"), cite(*std::ranges::find_if(own.predicted, is_other)));
  if (count == own.predicted.size()) refuse("{}", note.text);
  notes.push_back(note);
}

}  // namespace

Runs read_predictions(const std::string& path, const Reference& reference, Notes& notes) {
  const Predictions& like = reference.truth;
  const std::string& format = reference.schema.format;
  if (like.kind == LabelKind::other && format != "conllu")
    refuse("{} is no model, and a file of predictions needs classes, tags, label sets, numbers or dependency trees",
           path);
  Predictions own{.example_start = like.example_start, .truth = like.truth, .kind = like.kind, .labels = like.labels};
  const Labels known = Labels::of_distinct(like.labels);
  for (const auto& [label, number] : predicted_lines(path, reference)) {
    if (like.kind == LabelKind::numbers && !to_number(label))
      refuse("{}:{}: {} is no number", path, number, cite(label));
    own.predicted.push_back(respelt(label, known, like.kind));
  }
  if (like.kind == LabelKind::classes || like.kind == LabelKind::chunk_tags) look_for_other_labels(path, own, notes);
  LabelMeasurer measurer(own, format == "conllu");
  for (std::size_t e = 0; e < own.size(); ++e) measurer.measure(e);
  std::vector<MetricKind> kinds = measurer.kinds();
  std::ranges::move(pooled_metrics({own.kind, own.labels.size(), false, own.size() < own.truth.size()}),
                    std::back_inserter(kinds));
  return {{std::move(own)}, std::move(kinds)};
}

}  // namespace ssvm
