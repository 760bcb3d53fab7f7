#include "report/outside.hpp"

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

/// None if the line holds no token.
std::optional<std::string> label_on(std::string_view line, const std::string& format) {
  if (format == "conllu") {
    const std::vector<std::string> cells = conllu_cells(line);
    if (line.starts_with('#') || (cells.size() == conllu_fields && is_extra_node(cells[0]))) return std::nullopt;
    if (cells.size() == conllu_fields) return cells[head_field] + ':' + cells[head_field + 1];
  }
  if (line.starts_with("-DOCSTART-")) return std::nullopt;
  return format == "conll" && !line.empty() ? words(line).back() : std::string(line);
}

/// A blank line ends a sentence, or is an empty set of labels. In a column file, # starts a comment or is a token. The
/// number of lines tells which.
std::vector<PredictedLine> predicted_lines(const std::string& path, const Predictions& like,
                                           const std::string& format) {
  TextFile file(path);
  const std::string text(file.rest());
  std::vector<PredictedLine> all;
  std::vector<PredictedLine> uncommented;
  std::string_view rest = text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = trim(take_line(rest));
    const std::optional<std::string> label = label_on(line, format);
    if (!label || (line.empty() && like.kind != LabelKind::sets)) continue;
    all.push_back({*label, number});
    if (!line.starts_with('#')) uncommented.push_back(all.back());
  }
  if (all.size() == like.truth.size()) return all;
  if (uncommented.size() == like.truth.size()) return uncommented;
  refuse("{} has {}, and the data has {}", path, count_of(uncommented.size(), "prediction"), like.truth.size());
}

/// As the truth is spelt, where 1.0 and +1 are one label.
std::string respelt(const std::string& label, const Labels& known, LabelKind kind) {
  std::vector<std::string> members = kind == LabelKind::sets ? split(label, ',') : std::vector{label};
  for (std::string& member : members) {
    if (const std::int32_t index = known.find(member); index != SSVM_UNSEEN) member = known[index];
  }
  return join(members, ",");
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
    const std::vector<std::string> truth = split(truth_[0], ',');
    std::set<std::string> wrong(truth.begin(), truth.end());
    for (const std::string& member : split(predicted_[0], ',')) {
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

}  // namespace

Runs read_predictions(const std::string& path, const Predictions& like, const std::string& format) {
  if (like.kind == LabelKind::other && format != "conllu")
    refuse("{} is no model, and a file of predictions needs classes, tags, label sets, numbers or dependency trees",
           path);
  Predictions own{.example_start = like.example_start, .truth = like.truth, .kind = like.kind, .labels = like.labels};
  const Labels known = Labels::of_distinct(like.labels);
  for (const auto& [label, number] : predicted_lines(path, like, format)) {
    if (like.kind == LabelKind::numbers && !to_number(label))
      refuse("{}:{}: {} is no number", path, number, cite(label));
    own.predicted.push_back(respelt(label, known, like.kind));
  }
  const auto is_known = [&](const std::string& label) { return known.find(label) != SSVM_UNSEEN; };
  const bool are_classes = like.kind == LabelKind::classes || like.kind == LabelKind::chunk_tags;
  if (are_classes && std::ranges::none_of(own.predicted, is_known))
    refuse("{}: none of its predictions, such as {}, is a label of the data", path, cite(own.predicted.front()));
  LabelMeasurer measurer(own, format == "conllu");
  for (std::size_t e = 0; e < own.size(); ++e) measurer.measure(e);
  std::vector<MetricKind> kinds = measurer.kinds();
  std::ranges::move(pooled_metrics({own.kind, own.labels.size(), false, own.size() < own.truth.size()}),
                    std::back_inserter(kinds));
  return {{std::move(own)}, std::move(kinds)};
}

}  // namespace ssvm
