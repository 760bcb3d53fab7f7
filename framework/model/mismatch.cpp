// Each test needs more evidence than ordinary data would give by chance, and so a short input passes nearly all.
#include "model/mismatch.hpp"

#include <cmath>
#include <set>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

constexpr std::size_t fewest_tokens = 3;
/// A few rows may well lack a measurement, where no sentence lacks its tags.
constexpr std::size_t fewest_rows = 10;
/// A field that training lacked no more often than this counts as always there.
constexpr double rare_gaps = 0.01;
constexpr double least_chance = 1e-4;

struct Comparison {
  void find_lost_fields();
  void find_lost_features();
  void find_other_lengths();
  void find_shift();
  void find_no_known_feature();
  void find_no_known_label(const Examples& examples);

  const Profile& profile;
  const std::vector<std::uint64_t>& known_ids;
  const Dataset& data;
  Notes found = {};
};

void Comparison::find_lost_fields() {
  if (data.lines() < (data.is_table ? fewest_rows : fewest_tokens)) return;
  for (const auto& [name, share] : data.field_facts.gaps) {
    const auto before = profile.fields.gaps.find(name);
    if (share < 1 || (before != profile.fields.gaps.end() && before->second > rare_gaps)) continue;
    found.push_back(Note::warning("{} is missing throughout, and training had it", name).about(name));
  }
}

/// A matrix or a table states its zeros, where a sparse file may have lost a column.
void Comparison::find_lost_features() {
  if (!data.is_file || data.is_table || std::min(data.lines(), profile.lines) < 2 * fewest_rows) return;
  for (const auto& [id, share] : profile.shares) {
    if (share < 1 || std::ranges::binary_search(data.rows.ids(), id)) continue;
    return found.push_back(Note::warning("no line has the feature {}, and every line of training had it", id));
  }
}

void Comparison::find_other_lengths() {
  for (const auto& [name, length] : data.field_facts.lengths) {
    const auto before = profile.fields.lengths.find(name);
    if (before == profile.fields.lengths.end() || before->second == length) continue;
    found.push_back(
        Note::warning("{} has {}, and in training it had {}", name, count_of(length, "number"), before->second)
            .about(name));
  }
}

/// An index just past those of training is the hint. The proof is that the features' frequencies fit far better once
/// they are moved.
void Comparison::find_shift() {
  if (data.lines() < fewest_tokens) return;
  const bool starts_lower = data.rows.ids().front() + 1 == known_ids.front();
  const bool ends_higher = data.rows.ids().back() == known_ids.back() + 1;
  if (starts_lower == ends_higher) return;
  const FeatureShares shares(data.rows);
  const auto misfit = [&](int shift) {
    double sum = 0;
    for (const auto& [id, share] : profile.shares) sum += std::pow(shares.of(id + shift) - share, 2);
    return sum;
  };
  if (4 * misfit(starts_lower ? -1 : 1) >= misfit(0)) return;
  found.push_back(
      Note::warning("the indices look shifted by one: they run from {} to {}, and in training from {} to {}",
                    data.rows.ids().front(), data.rows.ids().back(), known_ids.front(), known_ids.back()));
}

void Comparison::find_no_known_feature() {
  if (data.size() < fewest_tokens || std::pow(profile.isolation, data.size()) > least_chance) return;
  const auto is_known = [&](std::uint64_t id) { return std::ranges::binary_search(known_ids, id); };
  if (std::ranges::any_of(data.rows.ids(), is_known)) return;
  found.push_back(Note::warning("none of its {} was seen in training", count_of(data.rows.width(), "feature")));
}

/// One label throughout is often a stand-in, in a file whose labels nobody knows.
void Comparison::find_no_known_label(const Examples& examples) {
  std::set<std::string> unseen;
  for (std::size_t e = 0; e < examples.size(); ++e) {
    const Case task(examples[e]);
    for (std::size_t part = 0; part < task.parts; ++part) {
      if (task.truth[part] >= 0) return;
      if (task.truth[part] == SSVM_UNSEEN) unseen.insert(task.example.labels[std::min(part, task.example.lines - 1)]);
    }
  }
  if (unseen.size() < 2 || data.lines() < fewest_tokens) return;
  found.push_back(Note::warning("none of its {} was seen in training, such as {}", count_of(unseen.size(), "label"),
                                cite(*unseen.begin())));
}

}  // namespace

Notes hold_against(const Profile& profile, const Instance& features, const Encoding& encoding, const Examples& examples,
                   IfMismatch response) {
  if (profile.lines == 0) return {};
  const Dataset& data = examples.data();
  Comparison comparison{profile, encoding.feature_ids, data};
  comparison.find_lost_fields();
  comparison.find_other_lengths();
  // A plugin that makes its own rows has other ids than the input, and those of a string are only its places.
  if (features.features().rows == nullptr && !data.holds_text && data.rows.width() > 0 &&
      !encoding.feature_ids.empty()) {
    comparison.find_shift();
    if (!encoding.omits_features) comparison.find_no_known_feature();
    if (comparison.found.empty()) comparison.find_lost_features();
  }
  if (data.labelled && !features.outputs().has_items()) comparison.find_no_known_label(examples);

  Notes& found = comparison.found;
  const std::string place = data.is_file ? data.where(0) : "X";
  if (response == IfMismatch::stop && !found.empty()) {
    refuse(
        "{}: this is not like the training data: {}. To go on all the same, give --if-mismatch warn, or in an "
        "experiment "
        "or in Python set data.if_mismatch to warn",
        place, join(texts_of(found), "; "));
  }
  for (Note& note : found) note.text = fmt::format("{}: {}", place, note.text);
  return found;
}

Notes doubts_on(const Profile& profile, const Dataset& train) {
  if (train.feature_groups.words.empty() || profile.isolation < 0.75) return {};
  return {
      Note::warning("{}: hardly a row has a word in common with another, as when each cell is one word; for text "
                    "without spaces, use data.letters",
                    train.source)};
}

}  // namespace ssvm
