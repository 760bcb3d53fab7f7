#include "model/line_labels.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "model/calibration.hpp"
#include "model/evaluate.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using Covers = std::vector<std::pair<std::int32_t, std::int32_t>>;

void forbid_other_labels(const Covers& covers, std::int32_t label, std::vector<Restriction>& restrictions) {
  for (const auto& [item, given] : covers) {
    if (given != label) restrictions.push_back({Restriction::any_part, item, false});
  }
}

/// For states that are neither labels nor numbers. "3" is met by "3:obj" too.
bool keep_spelling(const ScoredExample& example, std::size_t line, const std::string& label,
                   std::vector<Restriction>& restrictions) {
  const Case task = example.task();
  std::vector<std::string> spelt(task.example.lines);
  bool is_possible = false;
  for (std::int32_t state = 0; std::cmp_less(state, task.states); ++state) {
    example.spell(States(task.parts, state), spelt);
    const bool matches = spelt[line] == label || spelt[line].starts_with(label + ':');
    if (!matches) restrictions.push_back({line, state, false});
    is_possible = is_possible || matches;
  }
  return is_possible;
}

/// The best of each label's hidden states.
Matrix by_label(Matrix by_state, std::size_t hidden) {
  if (hidden == 1) return by_state;
  Matrix scores(by_state.rows, by_state.columns / hidden);
  for (std::size_t r = 0; r < scores.rows; ++r) {
    for (std::size_t c = 0; c < scores.columns; ++c)
      scores(r, c) = std::ranges::max(std::span(&by_state(r, c * hidden), hidden));
  }
  return scores;
}

}  // namespace

LineLabels::LineLabels(const Instance& features, const Examples& examples) {
  if (features.has(SSVM_NO_POTENTIALS | SSVM_PREDICTS_SCORES)) return;
  const LabelKind kind = label_kind(features, examples);
  const auto has_part_for_each_line = [&](std::size_t e) {
    return examples[e].shape.parts == examples[e].example->lines;
  };
  if (kind == LabelKind::sets) {
    kind_ = Kind::members;
  } else if (features.outputs().has_items()) {
    kind_ = kind == LabelKind::chunk_tags ? Kind::tags : Kind::none;
  } else if (std::ranges::all_of(examples.data().all(), has_part_for_each_line)) {
    kind_ = Kind::states;
  }
  if (kind_ == Kind::none) return;
  names_ = features.fitted().labels;
  // States that are not labels, such as heads, go by their numbers.
  std::size_t most_states = 0;
  if (kind_ == Kind::states) {
    for (std::size_t e = 0; e < examples.size(); ++e)
      most_states = std::max(most_states, examples[e].shape.states / examples.hidden_states(e));
  }
  if (names_.size() < most_states) {
    names_.clear();
    are_numbered_ = true;
    for (std::size_t state = 0; state < most_states; ++state) names_.push_back(std::to_string(state));
  }
  labels_ = Labels::of_distinct(names_);
}

std::vector<Covers> LineLabels::items_by_line(const ScoredExample& example) const {
  const Case task = example.task();
  std::vector<Covers> covers(task.example.lines);
  std::vector<std::string> tags(covers.size());
  States alone(task.parts, SSVM_NO_ITEM);
  for (alone[0] = 0; std::cmp_less(alone[0], task.states); ++alone[0]) {
    example.spell(alone, tags);
    for (std::size_t line = 0; line < tags.size(); ++line) {
      if (!tags[line].empty()) covers[line].emplace_back(alone[0], labels_.find(tags[line]));
    }
  }
  return covers;
}

Matrix LineLabels::choices(Search& search) const {
  if (kind_ != Kind::tags) {
    Matrix scores = by_label(max_marginals(search), search.example().hidden_states());
    if (are_sets()) scores.rows = names_.size();  // without the parts of unseen labels
    return scores;
  }
  const std::vector<Covers> covers = items_by_line(search.example());
  Matrix scores(covers.size(), names_.size());
  std::vector<Restriction> restrictions;
  for (std::size_t line = 0; line < scores.rows; ++line) {
    for (std::int32_t label = 0; std::cmp_less(label, scores.columns); ++label) {
      restrictions.clear();
      forbid_other_labels(covers[line], label, restrictions);
      scores(line, label) = restrictions.size() < covers[line].size() ? best_score(search, restrictions) : forbidden;
    }
  }
  return scores;
}

double LineLabels::work_of_choices(const ScoredExample& example) const {
  if (kind_ != Kind::tags) return work_of_max_marginals(example);
  return static_cast<double>(example.task().example.lines * names_.size()) * work_of_search(example);
}

std::vector<std::int32_t> LineLabels::labels_of_choice(std::size_t row) const {
  if (are_sets()) return {no_label, static_cast<std::int32_t>(row)};
  std::vector<std::int32_t> labels(are_numbered_ ? 0 : names_.size());
  std::iota(labels.begin(), labels.end(), 0);
  return labels;
}

std::vector<std::int32_t> LineLabels::true_choices(const ScoredExample& example) const {
  const Case task = example.task();
  if (kind_ != Kind::tags) return {example.seen().truth, example.seen().truth + task.parts};
  std::vector<std::int32_t> labels;
  for (const char* label : std::span(task.example.labels, task.example.lines)) labels.push_back(labels_.find(label));
  return labels;
}

bool LineLabels::keep(const ScoredExample& example, std::size_t line, const std::string& label,
                      std::vector<Restriction>& restrictions) const {
  if (are_numbered_ && !example.problem().features.fitted().labels.empty())
    return keep_spelling(example, line, label, restrictions);
  for (const std::string& name : are_sets() ? members_of(label) : std::vector{label}) {
    if (name.empty()) continue;
    const std::int32_t index = labels_.find(name);
    if (index == SSVM_UNSEEN || (kind_ == Kind::states && std::cmp_greater_equal(index, example.task().states)))
      return false;
    if (kind_ == Kind::tags) {
      forbid_other_labels(items_by_line(example)[line], index, restrictions);
    } else if (const std::size_t hidden = example.hidden_states(); hidden > 1) {
      for (std::int32_t state = 0; std::cmp_less(state, example.task().states); ++state) {
        if (std::cmp_not_equal(state / hidden, index)) restrictions.push_back({line, state, false});
      }
    } else {
      restrictions.push_back(are_sets() ? Restriction{static_cast<std::size_t>(index), 1, true}
                                        : Restriction{line, index, true});
    }
  }
  return true;
}

}  // namespace ssvm
