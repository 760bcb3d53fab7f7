#include "report/findings.hpp"

#include <algorithm>

#include "report/selection.hpp"
#include "report/table.hpp"
#include "support/error.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

const std::string rescaling_key = "objective.rescaling";

std::vector<std::string> describe_best(const Results& results) {
  if (results.trials.size() < 2) return {};
  const std::string split = selection_split(results);
  if (split.empty())
    return {"No trial is called best, since the test set must not choose: set evaluation.folds or data.validation."};
  const std::string metric = shown_metric(results);
  std::vector<std::string> sentences;
  for (const TrialRecord* best : winners(results)) {
    const std::string test =
        best->metrics.contains("test")
            ? fmt::format(", with test {} {}", metric, format_metric(metric, best->metric("test", metric)))
            : "";
    sentences.push_back(fmt::format("Best by {} ({}): {}{}.", metric_title(split, metric),
                                    format_metric(metric, best->metric(split, metric)),
                                    describe_settings(best->settings, results.sweep.axes), test));
  }
  return sentences;
}

std::string describe_difference(const MetricKind& metric, const PairedDifference& paired) {
  const auto signed_text = [&](double value) {
    return metric.name == "error" ? fmt::format("{:+.2f}", 100 * value) : fmt::format("{:+.3g}", value);
  };
  const std::string text =
      fmt::format("slack - margin = {}{}", signed_text(paired.difference), metric.name == "error" ? " points" : "");
  if (!paired.interval) return text + fmt::format("; no interval from only {}", count_of(paired.examples, "example"));
  const auto [low, high] = *paired.interval;
  const char* const verdict = low <= 0 && high >= 0                  ? "no clear difference"
                              : (low > 0) == metric.higher_is_better ? "slack is better"
                                                                     : "margin is better";
  return text + fmt::format(" (95% interval {} to {}, resampling {}): {}", signed_text(low), signed_text(high),
                            count_of(paired.examples, "example"), verdict);
}

std::string compare(const Results& results, const Folder& folder, const TrialRecord& margin, const TrialRecord& slack,
                    const std::vector<std::string>& shared_keys) {
  const bool has_test = margin.metrics.contains("test") && slack.metrics.contains("test");
  const std::string split = has_test ? "test" : selection_split(results);
  const MetricKind metric = selection_metric(results);
  const auto& kinds = margin.metric_kinds;
  const PairedDifference paired = paired_difference(
      load_predictions(folder.trial_path(margin.id), split), load_predictions(folder.trial_path(slack.id), split),
      kinds, std::ranges::find(kinds, metric.name, &MetricKind::name) - kinds.begin());
  std::vector<std::string> tuned = results.sweep.axes;
  std::erase_if(
      tuned, [&](const std::string& key) { return key == rescaling_key || std::ranges::count(shared_keys, key) > 0; });
  const auto side = [&](const TrialRecord& trial) {
    const std::string settings = describe_settings(trial.settings, tuned);
    return format_metric(metric.name, trial.metric(split, metric.name)) + (settings.empty() ? "" : " at " + settings);
  };
  const std::string group = describe_settings(margin.settings, shared_keys);
  return fmt::format("Slack against margin{}, in {}: slack {}, margin {}; {}.{}", group.empty() ? "" : " for " + group,
                     metric_title(split, metric.name), side(slack), side(margin), describe_difference(metric, paired),
                     has_test ? "" : " This is optimistic: the same examples chose both trials.");
}

std::vector<std::string> compare_rescalings(const Results& results, const Folder& folder) {
  std::vector<std::string> keys = champion_keys(results);
  std::erase(keys, rescaling_key);
  // Variants that each fix one rescaling are the two sides, not two groups.
  const auto has_both = [&](const TrialRecord* group) {
    return values_of(results, rescaling_key, agrees_with(*group, keys)).size() == 2;
  };
  if (std::ranges::none_of(one_of_each(results, keys), has_both)) std::erase(keys, variant_key);
  std::vector<std::string> sentences;
  for (const TrialRecord* group : one_of_each(results, keys)) {
    if (!has_both(group)) continue;
    const TrialFilter in_group = agrees_with(*group, keys);
    const auto best_with = [&](const char* rescaling) {
      return best_trial(results, [&](const TrialRecord& trial) {
        return in_group(trial) && trial.settings.text(rescaling_key) == rescaling;
      });
    };
    const TrialRecord* const margin = best_with("margin");
    const TrialRecord* const slack = best_with("slack");
    std::string sentence;
    if (std::ranges::all_of(results.trials, [&](const TrialRecord& trial) {
          return !in_group(trial) || trial.facts.text("rescalings_coincide") == "1";
        })) {
      sentence = fmt::format(
          "The loss {} is only ever 0 or 1 here, so slack and margin rescaling are the same problem; comparing them "
          "needs a graded loss.",
          group->settings.text("loss.name"));
    } else if (margin != nullptr && slack != nullptr &&
               margin->provenance.text("data") == slack->provenance.text("data")) {
      sentence = compare(results, folder, *margin, *slack, keys);
    }
    if (!sentence.empty() && std::ranges::count(sentences, sentence) == 0) sentences.push_back(sentence);
  }
  return sentences;
}

std::vector<std::string> grid_edges(const Results& results) {
  const std::vector<std::string> keys = champion_keys(results);
  std::vector<std::string> sentences;
  for (const TrialRecord* champion : champions(results)) {
    for (const std::string key :
         {"objective.c", "kernel.gamma", "kernel.bandwidth", "learner.count", "learner.epochs"}) {
      const std::vector<Value> values = values_of(results, key, agrees_with(*champion, keys));
      if (values.size() < 2 || std::ranges::count(results.sweep.axes, key) == 0 || !champion->settings.contains(key))
        continue;
      const Value& best = champion->settings.at(key);
      if (best != values.back() && (best != values.front() || (key.starts_with("learner.") && best == Value(1.0))))
        continue;
      const std::string group = describe_settings(champion->settings, keys);
      sentences.push_back(fmt::format("The best {} ({}){} is the {} tried: widen the grid.", short_name(key, {}),
                                      short_value(champion->settings, key), group.empty() ? "" : " for " + group,
                                      best == values.back() ? "largest" : "smallest"));
    }
  }
  return sentences;
}

}  // namespace

PairedDifference paired_difference(const Predictions& first, const Predictions& second,
                                   const std::vector<MetricKind>& kinds, std::size_t metric) {
  if (first.ratios.size() != second.ratios.size() || metric >= kinds.size())
    fail("two trials were measured on different examples");
  const MetricKind& kind = kinds[metric];
  PairedDifference result{
      kind.value(second.total(metric, kinds.size())) - kind.value(first.total(metric, kinds.size())),
      first.ratios.size() / kinds.size(),
      {}};
  if (result.examples < 10) return result;
  constexpr std::size_t resamples = 2000;
  Random random(0);
  std::vector<double> differences(resamples);
  for (double& difference : differences) {
    Ratio a{};
    Ratio b{};
    for (std::size_t drawn = 0; drawn < result.examples; ++drawn) {
      const std::size_t at = random.below(result.examples) * kinds.size() + metric;
      a = {a.numerator + first.ratios[at].numerator, a.denominator + first.ratios[at].denominator};
      b = {b.numerator + second.ratios[at].numerator, b.denominator + second.ratios[at].denominator};
    }
    difference = kind.value(b) - kind.value(a);
  }
  std::ranges::sort(differences);
  result.interval = {differences[resamples / 40], differences[resamples - 1 - resamples / 40]};
  return result;
}

Findings::Findings(const Results& results, const Folder& folder)
    : answers(describe_best(results)), cautions(grid_edges(results)) {
  std::ranges::move(compare_rescalings(results, folder), std::back_inserter(answers));
}

}  // namespace ssvm
