#include "cli/summary.hpp"

#include <algorithm>
#include <set>
#include <ssvm/labels.hpp>

#include "cli/command.hpp"
#include "report/findings.hpp"
#include "report/table.hpp"
#include "support/text.hpp"

namespace ssvm::cli {

std::string summary_of(const Results& results, const Folder& folder) {
  const Study study(results, folder);
  const Findings findings(results, study);
  std::vector<std::string> lines = findings.answers;
  lines.insert(lines.end(), findings.cautions.begin(), findings.cautions.end());
  return to_text_table(results) + (lines.empty() ? "" : "\n" + join(lines, "\n") + "\n") +
         (study.contests().size() > 1 && study.rows().size() > 1 ? "\n" + render(study.table(true), "table") : "");
}

std::filesystem::path model_path(const Arguments& arguments, const char* operand) {
  return model_in(arguments.one(operand), arguments.one("variant"));
}

std::filesystem::path model_in(const std::filesystem::path& path, const std::string& variant) {
  const Folder folder(path);
  if (!std::filesystem::is_directory(folder.path())) {
    if (!variant.empty()) refuse("--variant is for a results folder, and {} is none", folder.path().string());
    return folder.path();
  }
  const Results results = folder.load();
  const auto is_wanted = [&](const Candidate& candidate) {
    return variant.empty() || candidate.settings.text(variant_key) == variant;
  };
  std::vector<Contest> contests = contests_of(results);
  std::erase_if(contests, [&](const Contest& contest) { return std::ranges::none_of(contest.candidates, is_wanted); });
  const auto share_of = [](const Contest& contest) {
    return to_number(contest.candidates[0].settings.text("data.fraction")).value_or(1);
  };
  if (!contests.empty()) {
    const double largest = share_of(*std::ranges::max_element(contests, {}, share_of));
    std::erase_if(contests, [&](const Contest& contest) { return share_of(contest) < largest; });
  }
  const std::string place = folder.path();
  std::set<std::string> names(results.sweep.variants.begin(), results.sweep.variants.end());
  names.erase("");
  const std::string variants = join(std::vector(names.begin(), names.end()));
  if (contests.empty() && variant.empty()) refuse("{} holds no trial yet", place);
  if (contests.empty())
    refuse("{} has no trial of the variant {}; its variants: {}", place, cite(variant),
           names.empty() ? "none" : variants);
  if (contests.size() > 1) {
    refuse("{} has {} best trials, on different data or metrics; {}", place, contests.size(),
           variant.empty() && names.size() > 1 ? "choose with --variant, from: " + variants
                                               : "name the file of one, as `ssvm show` lists them");
  }
  const std::vector<Candidate>& candidates = contests[0].candidates;
  const Candidate* best = contests[0].best(is_wanted);
  if (std::ranges::count_if(candidates, is_wanted) == 1) best = &*std::ranges::find_if(candidates, is_wanted);
  if (best == nullptr)
    refuse("no trial in {} is best; that needs evaluation.folds or data.validation, and a finished fit", place);
  tell({fmt::format("{}: trial {} {}", place, best->id, describe_settings(best->settings, contests[0].axes))});
  return folder.trial_path(best->id);
}

Results results_of(TrialRecord record) {
  Results results;
  results.trials.push_back(std::move(record));
  return results;
}

int exit_status_of(const Results& results) {
  if (interrupted()) return exit_status::interrupted;
  const auto has_failed = [](const TrialRecord& trial) { return trial.summary.status == status::failed; };
  return std::ranges::any_of(results.trials, has_failed) ? exit_status::failed : exit_status::done;
}

}  // namespace ssvm::cli
