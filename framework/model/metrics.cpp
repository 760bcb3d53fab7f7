#include "model/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <ssvm/chunks.hpp>
#include <ssvm/labels.hpp>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

double share(double part, double whole) { return whole > 0 ? part / whole : 0; }

std::vector<std::string> members_of(const std::string& set) {
  std::vector<std::string> members = split(set, ',');
  std::erase(members, "");
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  return members;
}

/// The mean of a figure over the labels that `counts`.
template <class Counts>
double mean_of(const std::vector<LabelScore>& scores, double (LabelScore::*figure)() const, const Counts& counts) {
  double sum = 0;
  for (const LabelScore& score : scores) sum += counts(score) ? (score.*figure)() : 0;
  return share(sum, static_cast<double>(std::ranges::count_if(scores, counts)));
}

bool occurs(const LabelScore& score) { return score.count() + score.extra > 0; }

}  // namespace

std::vector<MetricKind> pooled_metrics(const Labelling& labelling) {
  const auto [kind, labels, has_scores] = labelling;
  std::string names;
  if (kind == LabelKind::numbers) names = "r2";
  if (kind == LabelKind::sets) names = "micro_f1 macro_f1 subset_accuracy";
  if (kind == LabelKind::classes || kind == LabelKind::chunk_tags) {
    names = "macro_f1 balanced_accuracy";
    if (labels == 2) names += has_scores ? " f1 auc average_precision" : " f1";
  }
  std::vector<MetricKind> kinds;
  for (const std::string& name : words(names)) kinds.push_back({name, true, false, true});
  return kinds;
}

std::vector<LabelScore> by_label(const Predictions& predictions) {
  std::vector<LabelScore> scores = Tally(predictions, predictions.kind).scores(std::vector(predictions.size(), 1.0));
  std::erase_if(scores, std::not_fn(occurs));
  std::ranges::sort(scores, {}, [](const LabelScore& score) {
    return std::pair(to_number(score.label).value_or(HUGE_VAL), score.label);
  });
  return scores;
}

Tally::Tally(const Predictions& predictions, LabelKind kind) {
  if (kind == LabelKind::other || kind == LabelKind::numbers || predictions.truth.empty()) return;
  if (kind != LabelKind::chunk_tags)
    std::ranges::for_each(predictions.labels, [&](const auto& label) { index_of(label); });
  for (std::size_t e = 0; e < predictions.size(); ++e) {
    const std::size_t first = predictions.example_start[e];
    const std::size_t lines = predictions.example_start[e + 1] - first;
    const auto truth = std::span(predictions.truth).subspan(first, lines);
    const auto predicted = std::span(predictions.predicted).subspan(first, lines);
    if (kind == LabelKind::sets) {
      compare(members_of(truth[0]), members_of(predicted[0]), std::identity());
    } else if (kind == LabelKind::chunk_tags) {
      compare(chunks::away_from("", truth, chunks::find(truth)), chunks::away_from("", truth, chunks::find(predicted)),
              [](const chunks::Chunk& chunk) { return chunk.type; });
    }
    for (std::size_t line = 0; kind == LabelKind::classes && line < lines; ++line) {
      if (truth[line].empty()) continue;
      const bool is_right = truth[line] == predicted[line];
      events_.push_back({index_of(truth[line]), is_right ? &LabelScore::right : &LabelScore::missed});
      if (!is_right) events_.push_back({index_of(predicted[line]), &LabelScore::extra});
    }
    start_.push_back(events_.size());
  }
}

/// Both lists are sorted.
template <class Item, class Name>
void Tally::compare(const std::vector<Item>& truth, const std::vector<Item>& predicted, const Name& name_of) {
  for (const Item& item : truth) {
    const bool is_found = std::ranges::binary_search(predicted, item);
    events_.push_back({index_of(name_of(item)), is_found ? &LabelScore::right : &LabelScore::missed});
  }
  for (const Item& item : predicted) {
    if (!std::ranges::binary_search(truth, item)) events_.push_back({index_of(name_of(item)), &LabelScore::extra});
  }
}

std::size_t Tally::index_of(std::string_view label) {
  if (const auto found = indices_.find(label); found != indices_.end()) return found->second;
  blank_.push_back({std::string(label)});
  return indices_[std::string(label)] = blank_.size() - 1;
}

std::vector<LabelScore> Tally::scores(std::span<const double> times) const {
  std::vector<LabelScore> scores = blank_;
  for (std::size_t e = 0; e + 1 < start_.size(); ++e) {
    for (std::size_t k = start_[e]; k < start_[e + 1]; ++k) scores[events_[k].label].*events_[k].outcome += times[e];
  }
  return scores;
}

bool Tally::is_flawless(std::size_t example) const {
  const auto own = std::span(events_).subspan(start_[example], start_[example + 1] - start_[example]);
  return std::ranges::all_of(own, [](const Event& event) { return event.outcome == &LabelScore::right; });
}

Measurer::Measurer(const Predictions& predictions, std::vector<MetricKind> kinds)
    : predictions_(predictions),
      kinds_(std::move(kinds)),
      ratio_count_(std::ranges::count(kinds_, false, &MetricKind::is_pooled)),
      tally_(predictions, predictions.kind == LabelKind::chunk_tags ? LabelKind::classes : predictions.kind),
      by_score_(predictions.scores.size()) {
  std::iota(by_score_.begin(), by_score_.end(), 0);
  std::ranges::sort(by_score_, std::greater(), [&](std::size_t e) { return predictions.scores[e]; });
  for (std::size_t e = 0; predictions.kind == LabelKind::numbers && e < predictions.truth.size(); ++e) {
    targets_.push_back(to_number(predictions.truth[e]).value_or(NAN));
    guesses_.push_back(to_number(predictions.predicted[e]).value_or(NAN));
  }
}

double Measurer::value(const std::string& metric, std::span<const double> times) const {
  const auto kind = std::ranges::find(kinds_, metric, &MetricKind::name);
  if (kind == kinds_.end()) fail("the metric {} was not measured", cite(metric));
  if (!kind->is_pooled) return of_ratios(kind - kinds_.begin(), times);
  if (metric == "r2") return r2(times);
  return metric == "auc" || metric == "average_precision" ? of_ranking(metric, times) : of_tally(metric, times);
}

std::map<std::string, double> Measurer::all() const {
  const std::vector<double> once(examples(), 1);
  std::map<std::string, double> values;
  for (const MetricKind& kind : kinds_) {
    if (!kind.is_pooled || !predictions_.truth.empty()) values[kind.name] = value(kind.name, once);
  }
  return values;
}

double Measurer::of_ratios(std::size_t metric, std::span<const double> times) const {
  Ratio sum{};
  for (std::size_t e = 0; e < times.size(); ++e) {
    const Ratio& ratio = predictions_.ratios[e * ratio_count_ + metric];
    sum.numerator += times[e] * ratio.numerator;
    sum.denominator += times[e] * ratio.denominator;
  }
  const double ratio = share(sum.numerator, sum.denominator);
  return kinds_[metric].root ? std::sqrt(ratio) : ratio;
}

double Measurer::of_tally(const std::string& metric, std::span<const double> times) const {
  if (metric == "subset_accuracy") {
    double flawless = 0;
    for (std::size_t e = 0; e < times.size(); ++e) flawless += tally_.is_flawless(e) ? times[e] : 0;
    return share(flawless, std::reduce(times.begin(), times.end()));
  }
  const std::vector<LabelScore> scores = tally_.scores(times);
  if (metric == "f1") return scores.at(1).f1();
  if (metric == "balanced_accuracy")
    return mean_of(scores, &LabelScore::recall, [](const LabelScore& score) { return score.count() > 0; });
  // As in scikit-learn, every column of a table of sets counts, but only the classes that occur.
  const auto counts = [&](const LabelScore& score) { return predictions_.kind == LabelKind::sets || occurs(score); };
  if (metric == "macro_f1") return mean_of(scores, &LabelScore::f1, counts);
  LabelScore total;
  for (const LabelScore& score : scores) {
    total.right += score.right;
    total.extra += score.extra;
    total.missed += score.missed;
  }
  return total.f1();
}

/// Walks down the scores, taking examples that tie together.
double Measurer::of_ranking(const std::string& metric, std::span<const double> times) const {
  const std::vector<double>& scores = predictions_.scores;
  double positives = 0;
  double negatives = 0;
  double ordered_pairs = 0;
  double precisions = 0;
  for (auto next = by_score_.begin(); next != by_score_.end();) {
    double tied_positives = 0;
    double tied_negatives = 0;
    for (const auto first = next; next != by_score_.end() && (next == first || scores[*next] == scores[*first]);
         ++next) {
      (predictions_.truth[*next] == predictions_.labels.at(1) ? tied_positives : tied_negatives) += times[*next];
    }
    ordered_pairs += tied_negatives * (positives + tied_positives / 2);
    positives += tied_positives;
    negatives += tied_negatives;
    precisions += tied_positives * share(positives, positives + negatives);
  }
  return metric == "auc" ? share(ordered_pairs, positives * negatives) : share(precisions, positives);
}

double Measurer::r2(std::span<const double> times) const {
  // Measured from a target, so that equal targets have no variance, whatever the rounding.
  double offset = 0;
  for (std::size_t e = 0; e < times.size(); ++e) offset += times[e] * (targets_[e] - targets_[0]);
  const double mean = targets_[0] + share(offset, std::reduce(times.begin(), times.end()));
  double unexplained = 0;
  double total = 0;
  for (std::size_t e = 0; e < times.size(); ++e) {
    unexplained += times[e] * std::pow(guesses_[e] - targets_[e], 2);
    total += times[e] * std::pow(targets_[e] - mean, 2);
  }
  if (total == 0) return unexplained == 0 ? 1 : 0;
  return 1 - unexplained / total;
}

}  // namespace ssvm
