#include "report/study.hpp"

#include <algorithm>
#include <set>

#include "report/caveats.hpp"
#include "report/ranking.hpp"
#include "report/table.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

Study::Column column_of(const Candidate& candidate) {
  const Settings& settings = candidate.settings;
  return {settings.text("kernel.name"),
          settings.text(settings.contains("objective.rescaling") ? "objective.rescaling" : "learner.name")};
}

/// The keys that make a row of their own, but for the variant.
std::vector<std::string> row_keys(const Contest& contest) {
  std::vector<std::string> keys = contest.kind_keys();
  std::erase_if(keys, [](const std::string& key) {
    return has_word("experiment.variant kernel.name objective.rescaling learner.name data.train data.generator", key);
  });
  return keys;
}

std::string data_name(const Candidate& candidate) {
  return short_value(candidate.settings, candidate.settings.contains("data.train") ? "data.train" : "data.generator");
}

/// The words that all their variants' names have.
std::string shared_name(const std::vector<const Candidate*>& candidates) {
  std::vector<std::string> shared = words(candidates.front()->settings.text(variant_key));
  for (const Candidate* other : candidates) {
    const std::vector<std::string> own = words(other->settings.text(variant_key));
    std::erase_if(shared, [&](const std::string& word) { return std::ranges::count(own, word) == 0; });
  }
  return join(shared, " ");
}

/// What the candidates' variants are all called; the name of their data, unless that says it; and the values of `keys`.
std::string name_of_all(const Contest& contest, const std::vector<const Candidate*>& candidates,
                        const std::vector<std::string>& keys) {
  const Candidate& first = *candidates.front();
  const std::string shared = shared_name(candidates);
  const auto names_data = [](const std::string& key) { return has_word("data.train data.generator", key); };
  const bool needs_data_name = shared.empty() || std::ranges::any_of(contest.axes, names_data);
  std::vector<std::string> parts{shared, needs_data_name ? data_name(first) : "",
                                 describe_settings(first.settings, keys)};
  std::erase(parts, "");
  return join(parts);
}

/// Whether a fit behind the candidate's figures on this split has ended with a wide gap, or with none that is proven.
bool has_stopped_with_wide_gap(const Candidate& candidate, const std::string& split) {
  constexpr double wide = 0.01;
  return std::ranges::any_of(candidate.runs, [&](const TrialRecord* run) {
    if (split == "cv" && run->facts.contains("widest_fold_gap") && run->facts.number("widest_fold_gap") > wide)
      return true;
    return run->summary.has_fallen_short() && !(run->summary.gap() <= wide);
  });
}

bool has_verdict(const Match& match, const MetricKind& metric) {
  const Match::Outcome outcome = match.outcome(metric);
  return !are_one_problem(*match.baseline, *match.rival) && outcome != Match::Outcome::wide_gap;
}

/// Whether the two differ in their rescaling, and in nothing else of their kind.
bool are_two_rescalings(const Candidate& first, const Candidate& second) {
  const std::set<std::string> rescalings{first.settings.text("objective.rescaling"),
                                         second.settings.text("objective.rescaling")};
  return rescalings == std::set<std::string>{"margin", "slack"} &&
         agrees_with(first, {"kernel.name", "features.name", "loss.name"})(second);
}

/// Lays the rows out, and counts the outcomes.
class Tabulator {
 public:
  Tabulator(const Study& study, bool is_for_reading) : study_(study), is_for_reading_(is_for_reading) {
    table_.rows.resize(study.rows().size());
    add("data set", false, [](const Study::Row& row) { return row.name; });
    add("metric", false,
        [](const Study::Row& row) { return metric_title(reported_split(*row.contest), row.contest->shown_metric()); });
    for (const std::string& kernel : study.kernels()) add_kernel(kernel);
    if (is_for_reading) return;
    for (const auto& [name, outcome] : outcomes) {
      add(name, true, [&, wanted = outcome](const Study::Row& row) {
        return std::to_string(std::ranges::count_if(
            study.kernels(), [&](const std::string& kernel) { return ends_in(row, kernel, wanted); }));
      });
    }
  }

  PlainTable table() && { return std::move(table_); }

 private:
  static constexpr std::array<std::pair<const char*, Match::Outcome>, 3> outcomes{
      {{"wins", Match::Outcome::rival_wins}, {"ties", Match::Outcome::tie}, {"losses", Match::Outcome::baseline_wins}}};

  template <class CellOf>
  void add(const std::string& name, bool is_numeric, const CellOf& cell_of) {
    table_.add_column(name, is_numeric);
    for (std::size_t r = 0; r < table_.rows.size(); ++r) table_.rows[r].push_back(cell_of(study_.rows()[r]));
  }

  bool ends_in(const Study::Row& row, const std::string& kernel, Match::Outcome outcome) const {
    const Match* const match = study_.match(row, kernel);
    return match != nullptr && match->outcome(row.contest->metric) == outcome;
  }

  void add_kernel(const std::string& kernel) {
    const std::string prefix = kernel.empty() || (is_for_reading_ && study_.kernels().size() == 1) ? "" : kernel + " ";
    std::set<std::string> sides;
    for (const Study::Row& row : study_.rows()) {
      for (const auto& entry : row.best) {
        if (entry.first.first == kernel) sides.insert(entry.first.second);
      }
    }
    for (const std::string& side : sides) add_side({kernel, side}, prefix + side);
    if (std::ranges::none_of(study_.rows(),
                             [&](const Study::Row& row) { return study_.match(row, kernel) != nullptr; }))
      return;
    add_differences(kernel, prefix);
    const auto count = [&](Match::Outcome outcome) {
      return std::ranges::count_if(study_.rows(), [&](const Study::Row& row) { return ends_in(row, kernel, outcome); });
    };
    std::vector<std::string> counts;
    counts.reserve(outcomes.size() + 1);
    for (const auto& [name, outcome] : outcomes) counts.push_back(fmt::format("{} {}", name, count(outcome)));
    if (const auto unknown = count(Match::Outcome::too_few_examples); unknown > 0)
      counts.push_back(fmt::format("{} with too few examples to tell", unknown));
    if (const auto unproven = count(Match::Outcome::wide_gap); unproven > 0)
      counts.push_back(fmt::format("{} with too wide a gap to tell", unproven));
    table_.notes.push_back(
        fmt::format("Slack against margin{}: {}.", prefix.empty() ? "" : ", " + kernel, join(counts)));
  }

  void add_side(const Study::Column& column, const std::string& name) {
    add(name, true, [&](const Study::Row& row) -> std::string {
      if (!row.best.contains(column)) return is_for_reading_ ? "-" : "";
      const Candidate& best = *row.best.at(column);
      const std::string metric = row.contest->shown_metric();
      const double value = best.metric(reported_split(*row.contest), metric);
      if (!is_for_reading_) return to_text(value);
      const std::string c = short_value(best.settings, "objective.c");
      return format_metric(metric, value) + (c.empty() ? "" : " (" + c + ")");
    });
    if (is_for_reading_) return;
    add(name + " c", true, [&](const Study::Row& row) {
      return row.best.contains(column) ? row.best.at(column)->settings.text("objective.c") : "";
    });
  }

  void add_differences(const std::string& kernel, const std::string& prefix) {
    const auto add_figure = [&](const std::string& name, const auto& text_of) {
      add(prefix + name, true, [&](const Study::Row& row) -> std::string {
        const Match* const match = study_.match(row, kernel);
        if (match == nullptr) return is_for_reading_ ? "-" : "";
        return text_of(match->paired, row.contest->shown_metric());
      });
    };
    add_figure("slack - margin", [&](const PairedDifference& paired, const std::string& metric) {
      if (!is_for_reading_) return to_text(paired.difference);
      std::string difference = format_difference(metric, paired.difference);
      if (!paired.interval) return difference;
      return fmt::format("{} [{}, {}]", difference, format_difference(metric, paired.interval->first),
                         format_difference(metric, paired.interval->second));
    });
    if (is_for_reading_) return;
    add_figure("low", [](const PairedDifference& paired, const auto& /*metric*/) {
      return paired.interval ? to_text(paired.interval->first) : "";
    });
    add_figure("high", [](const PairedDifference& paired, const auto& /*metric*/) {
      return paired.interval ? to_text(paired.interval->second) : "";
    });
  }

  const Study& study_;
  bool is_for_reading_;
  PlainTable table_;
};

}  // namespace

bool are_one_problem(const Candidate& margin, const Candidate& slack) {
  return are_two_rescalings(margin, slack) && margin.facts.is_set("rescalings_coincide") &&
         slack.facts.is_set("rescalings_coincide");
}

Match::Outcome Match::outcome(const MetricKind& metric) const {
  if (are_one_problem(*baseline, *rival)) return Outcome::tie;
  if (has_stopped_with_wide_gap(*baseline, split) || has_stopped_with_wide_gap(*rival, split)) return Outcome::wide_gap;
  if (!paired.interval) return Outcome::too_few_examples;
  if (!paired.is_significant()) return Outcome::tie;
  return (paired.difference > 0) == metric.higher_is_better ? Outcome::rival_wins : Outcome::baseline_wins;
}

Study::Study(const Results& results, const Folder& folder) : folder_(folder), contests_(contests_of(results)) {
  for (const Contest& contest : contests_) add_rows(contest);
  match_rescalings();
  match_with_best();
}

void Study::match_rescalings() {
  std::vector<PairedDifference*> family;
  for (const Row& row : rows_) {
    for (const std::string& kernel : kernels_) {
      const Match* const found = match(row, kernel);
      if (found != nullptr && has_verdict(*found, row.contest->metric))
        family.push_back(&matches_.at({found->baseline, found->rival}).paired);
    }
  }
  correct_for_their_number(family);
}

void Study::match_with_best() {
  for (const Contest& contest : contests_) against_best_[&contest] = {};
  parallel_jobs(contests_.size(), [&](std::size_t c) {
    const Contest& contest = contests_[c];
    const std::vector<const Candidate*> systems = contenders(contest);
    if (systems.size() < 2 || (systems.size() == 2 && are_two_rescalings(*systems[0], *systems[1]))) return;
    const Candidate* const best = contest.best() != nullptr ? contest.best() : systems.front();
    for (const Candidate* rival : systems) {
      if (rival == best) continue;
      if (const std::optional<Match> played = play(contest, best, rival)) against_best_.at(&contest).push_back(*played);
    }
  });
  std::vector<PairedDifference*> family;
  for (const Contest& contest : contests_) {
    for (Match& one : against_best_.at(&contest)) {
      if (has_verdict(one, contest.metric)) family.push_back(&one.paired);
    }
  }
  correct_for_their_number(family);
}

void Study::add_rows(const Contest& contest) {
  const std::vector<std::string> keys = row_keys(contest);
  std::vector<std::string> task_keys = keys;
  task_keys.insert(task_keys.end(), {"features.name", "loss.name"});
  std::vector<std::string> variant_keys = keys;
  variant_keys.emplace_back(variant_key);
  const std::size_t first_row = rows_.size();
  for (const Candidate* variant : contest.one_of_each(variant_keys)) {
    Row row{&contest, {}};
    for (const Candidate* champion : contenders(contest)) {
      if (agrees_with(*variant, variant_keys)(*champion)) row.best[column_of(*champion)] = champion;
    }
    if (row.best.empty()) continue;
    // Variants that only fix the rescaling or the kernel are the columns of one row.
    const auto takes_it = [&](const Row& earlier) {
      const auto is_taken = [&](const auto& entry) { return earlier.best.contains(entry.first); };
      return agrees_with(*variant, task_keys)(*earlier.best.begin()->second) &&
             std::ranges::none_of(row.best, is_taken);
    };
    const auto own = std::span(rows_).subspan(first_row);
    const auto earlier = std::ranges::find_if(own, takes_it);
    if (earlier != own.end()) {
      earlier->best.merge(row.best);
    } else {
      rows_.push_back(row);
    }
  }
  for (Row& row : std::span(rows_).subspan(first_row)) {
    std::vector<const Candidate*> members;
    for (const auto& [column, candidate] : row.best) {
      members.push_back(candidate);
      if (std::ranges::count(kernels_, column.first) == 0) kernels_.push_back(column.first);
    }
    row.name = name_of_all(contest, members, keys);
  }
}

std::vector<const Candidate*> contenders(const Contest& contest) {
  if (!contest.split.empty()) return contest.champions();
  const std::vector<std::string> keys = contest.kind_keys();
  std::vector<const Candidate*> firsts = contest.one_of_each(keys);
  std::erase_if(firsts, [&](const Candidate* first) {
    return first->metrics.empty() || std::ranges::count_if(contest.candidates, agrees_with(*first, keys)) > 1;
  });
  return firsts;
}

std::string name_of(const Contest& contest) {
  std::vector<std::string> keys = row_keys(contest);
  std::erase_if(keys, [&](const std::string& key) { return contest.one_of_each({key}).size() > 1; });
  return name_of_all(contest, contest.one_of_each({variant_key}), keys);
}

Runs Study::runs_of(const Candidate& candidate, const std::string& split) const {
  std::vector<Predictions> all;
  for (const TrialRecord* run : candidate.runs) {
    const std::size_t repeats =
        split == "cv" && !run->repeat_metrics.empty() ? run->repeat_metrics.begin()->second.size() : 1;
    for (std::size_t repeat = 0; repeat < repeats; ++repeat)
      all.push_back(load_predictions(folder_.trial_path(run->id), repeat == 0 ? split : cv_split(repeat)));
  }
  return {std::move(all), candidate.metric_kinds};
}

std::optional<Match> Study::play(const Contest& contest, const Candidate* baseline, const Candidate* rival) const {
  const std::string split = reported_split(contest);
  if (baseline == nullptr || rival == nullptr || split == "train" ||
      baseline->provenance.text("data") != rival->provenance.text("data") ||
      baseline->facts.text("examples") != rival->facts.text("examples")) {
    return std::nullopt;
  }
  return Match{baseline, rival, split,
               paired_difference(runs_of(*baseline, split), runs_of(*rival, split), contest.metric.name)};
}

const Match* Study::match(const Contest& contest, const Candidate* baseline, const Candidate* rival) const {
  if (const auto known = matches_.find({baseline, rival}); known != matches_.end()) return &known->second;
  const std::optional<Match> played = play(contest, baseline, rival);
  return played ? &matches_.emplace(std::pair(baseline, rival), *played).first->second : nullptr;
}

const Match* Study::match(const Row& row, const std::string& kernel) const {
  const auto side = [&](const char* rescaling) {
    const auto found = row.best.find({kernel, rescaling});
    return found != row.best.end() ? found->second : nullptr;
  };
  return match(*row.contest, side("margin"), side("slack"));
}

PlainTable Study::table(bool is_for_reading) const {
  if (is_for_reading && is_better_ranked(*this)) {
    PlainTable ranking = ranking_of(*this);
    ranking.notes = caveats_of(rows_);
    return ranking;
  }
  PlainTable table = Tabulator(*this, is_for_reading).table();
  table.notes.emplace_back(table.notes.empty()
                               ? "The best C is in brackets."
                               : "The best C is in brackets. A difference has its 95% interval, and is in points for "
                                 "an error rate. Wins and losses are corrected for the number of comparisons.");
  std::ranges::move(caveats_of(rows_), std::back_inserter(table.notes));
  return table;
}

std::string reported_split(const Contest& contest) {
  if (contest.is_measured("test")) return "test";
  return contest.split.empty() ? "train" : contest.split;
}

std::string format_difference(const std::string& metric, double value) {
  return metric == "error" ? fmt::format("{:+.2f}", 100 * value) : fmt::format("{:+.3g}", value);
}

}  // namespace ssvm
