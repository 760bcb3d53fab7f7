#include "report/findings.hpp"

#include <algorithm>
#include <set>

#include "report/table.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "sweep/selection.hpp"

namespace ssvm {
namespace {

const std::string rescaling_key = "objective.rescaling";

std::string describe_seeds(const Candidate& candidate) {
  return candidate.runs.size() > 1 ? fmt::format(", as a mean over {} seeds", candidate.runs.size()) : "";
}

std::string describe_best(const Contest& contest) {
  const Candidate* const best = contest.best();
  if (best == nullptr) {
    std::vector<std::string> variants;
    for (const Candidate* first : contest.one_of_each({variant_key}))
      variants.push_back(first->settings.text(variant_key));
    return fmt::format("No trial{} is called best, since {}.", variants.front().empty() ? "" : " of " + join(variants),
                       contest.split.empty() ? "the test set must not choose: set evaluation.folds or data.validation"
                                             : "none has finished at every seed with a model better than w = 0");
  }
  const std::string metric = contest.shown_metric();
  const std::string test =
      best->metrics.contains("test")
          ? fmt::format(", with test {} {}", metric, format_metric(metric, best->metric("test", metric)))
          : "";
  const std::string nested = best->metrics.contains("nested")
                                 ? fmt::format(" On nested folds, this way of choosing has the {} {}.", metric,
                                               format_metric(metric, best->metric("nested", metric)))
                                 : "";
  return fmt::format("Best by {} ({}){}: {}{}.{}", metric_title(contest.split, metric),
                     format_metric(metric, best->metric(contest.split, metric)), describe_seeds(*best),
                     describe_settings(best->settings, contest.axes), test, nested);
}

const char* verdict_on(Match::Outcome outcome) {
  if (outcome == Match::Outcome::rival_wins) return "slack is better";
  if (outcome == Match::Outcome::baseline_wins) return "margin is better";
  if (outcome == Match::Outcome::wide_gap) return "no verdict, since a fit stopped with a wide gap";
  return "no clear difference";
}

std::string describe_difference(const MetricKind& metric, const Match& match) {
  const PairedDifference& paired = match.paired;
  const std::string text = fmt::format("slack - margin = {}{}", format_difference(metric.name, paired.difference),
                                       metric.name == "error" ? " points" : "");
  if (!paired.interval) return text + fmt::format("; no interval from only {}", count_of(paired.examples, "example"));
  const bool excludes_zero = paired.interval->first > 0 || paired.interval->second < 0;
  return text +
         fmt::format(" (95% interval {} to {}, resampling {}): {}",
                     format_difference(metric.name, paired.interval->first),
                     format_difference(metric.name, paired.interval->second), count_of(paired.examples, "example"),
                     verdict_on(match.outcome(metric))) +
         (excludes_zero && !paired.is_significant() ? ", given the number of comparisons" : "");
}

std::string compare(const Contest& contest, const Match& match, const std::vector<std::string>& shared_keys) {
  const MetricKind& metric = contest.metric;
  std::vector<std::string> tuned = contest.axes;
  std::erase_if(
      tuned, [&](const std::string& key) { return key == rescaling_key || std::ranges::count(shared_keys, key) > 0; });
  const auto side = [&](const TrialRecord& trial) {
    const std::string settings = describe_settings(trial.settings, tuned);
    return format_metric(metric.name, trial.metric(match.split, metric.name)) +
           (settings.empty() ? "" : " at " + settings);
  };
  const std::string group = describe_settings(match.baseline->settings, shared_keys);
  return fmt::format("Slack against margin{}, in {}{}: slack {}, margin {}; {}.{}",
                     group.empty() ? "" : " for " + group, metric_title(match.split, metric.name),
                     describe_seeds(*match.rival), side(*match.rival), side(*match.baseline),
                     describe_difference(metric, match),
                     match.split == "test" ? "" : " This is optimistic: the same examples chose both trials.");
}

std::vector<std::string> compare_rescalings(const Contest& contest, const Study& study) {
  std::vector<std::string> keys = contest.kind_keys();
  std::erase(keys, rescaling_key);
  // Variants that each fix one rescaling are the two sides, not two groups.
  const auto has_both = [&](const Candidate* group) {
    return contest.values_of(rescaling_key, agrees_with(*group, keys)).size() == 2;
  };
  if (std::ranges::none_of(contest.one_of_each(keys), has_both)) std::erase(keys, variant_key);
  std::vector<std::string> sentences;
  for (const Candidate* group : contest.one_of_each(keys)) {
    if (!has_both(group)) continue;
    const Filter in_group = agrees_with(*group, keys);
    const auto best_with = [&](const char* rescaling) {
      return contest.best([&](const Candidate& candidate) {
        return in_group(candidate) && candidate.settings.text(rescaling_key) == rescaling;
      });
    };
    if (std::ranges::all_of(contest.candidates, [&](const Candidate& candidate) {
          return !in_group(candidate) || candidate.facts.text("rescalings_coincide") == "1";
        })) {
      const std::string variant = group->settings.text(variant_key);
      sentences.push_back(fmt::format(
          "The loss {} is only ever 0 or 1 {}, so slack and margin rescaling are the same problem; comparing them "
          "needs a graded loss.",
          group->settings.text("loss.name"), variant.empty() ? "here" : "in " + variant));
    } else if (const Match* const match = study.match(contest, best_with("margin"), best_with("slack"))) {
      sentences.push_back(compare(contest, *match, keys));
    }
  }
  return sentences;
}

std::vector<std::string> short_champions(const Contest& contest) {
  const auto has_stopped = [](const TrialRecord* run) {
    return run->summary.status == status::stopped || run->facts.contains("stopped_folds");
  };
  std::vector<std::string> sentences;
  for (const Candidate* champion : contest.champions()) {
    if (std::ranges::none_of(champion->runs, has_stopped)) continue;
    sentences.push_back(fmt::format("The figures of {} come from a fit that stopped short of its optimum.",
                                    describe_settings(champion->settings, contest.axes)));
  }
  return sentences;
}

std::vector<std::string> grid_edges(const Contest& contest) {
  std::vector<std::string> sentences;
  for (const Candidate* champion : contest.champions()) {
    const std::string group = describe_settings(champion->settings, contest.kind_keys());
    for (const auto& [key, is_largest] : contest.keys_at_edge(*champion)) {
      sentences.push_back(fmt::format("The best {} ({}){} is the {} tried: widen the grid.", short_name(key, {}),
                                      short_value(champion->settings, key), group.empty() ? "" : " for " + group,
                                      is_largest ? "largest" : "smallest"));
    }
  }
  return sentences;
}

/// A grid is meant to hold poor settings, so the advice on a trial is dropped where another of its kind was chosen.
std::vector<std::string> warnings_on_contenders(const Results& results, const Study& study) {
  std::set<const TrialRecord*> beaten;
  for (const Contest& contest : study.contests()) {
    for (const Candidate* champion : contest.champions()) {
      const Filter is_of_its_kind = agrees_with(*champion, contest.kind_keys());
      for (const Candidate& other : contest.candidates) {
        if (&other != champion && is_of_its_kind(other)) beaten.insert(other.runs.begin(), other.runs.end());
      }
    }
  }
  Results contenders{results.sweep, {}, {}};
  for (const TrialRecord& trial : results.trials) {
    if (!beaten.contains(&trial)) contenders.trials.push_back(trial);
  }
  return warnings_of(contenders);
}

void add_new(const std::vector<std::string>& sentences, std::vector<std::string>& all) {
  for (const std::string& sentence : sentences) {
    if (std::ranges::count(all, sentence) == 0) all.push_back(sentence);
  }
}

}  // namespace

Findings::Findings(const Results& results, const Study& study) : cautions(warnings_on_contenders(results, study)) {
  if (results.trials.size() < 2) return;
  for (const Contest& contest : study.contests()) {
    if (contest.candidates.size() > 1 || contest.best() != nullptr) add_new({describe_best(contest)}, answers);
    add_new(compare_rescalings(contest, study), answers);
    add_new(short_champions(contest), cautions);
    add_new(grid_edges(contest), cautions);
  }
}

}  // namespace ssvm
