#include "model/metrics/tally.hpp"

#include <algorithm>
#include <ssvm/chunks.hpp>
#include <ssvm/labels.hpp>

namespace ssvm {
namespace {

std::vector<std::string> sorted_members(const std::string& set) {
  std::vector<std::string> members = members_of(set);
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  return members;
}

}  // namespace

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
      compare(sorted_members(truth[0]), sorted_members(predicted[0]), std::identity());
    } else if (kind == LabelKind::chunk_tags) {
      compare(chunks::among_known(truth, truth, ""), chunks::among_known(predicted, truth, ""),
              [](const chunks::Chunk& chunk) { return chunk.type; });
    } else {
      compare_lines(truth, predicted);
    }
    start_.push_back(events_.size());
  }
}

void Tally::compare_lines(std::span<const std::string> truth, std::span<const std::string> predicted) {
  for (std::size_t line = 0; line < truth.size(); ++line) {
    if (truth[line].empty()) continue;
    const bool is_right = truth[line] == predicted[line];
    events_.push_back({index_of(truth[line]), is_right ? &LabelScore::right : &LabelScore::missed});
    if (!is_right) events_.push_back({index_of(predicted[line]), &LabelScore::extra});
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

}  // namespace ssvm
