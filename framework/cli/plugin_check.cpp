#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "checker/checker.hpp"
#include "cli/command.hpp"
#include "support/text.hpp"
#include "sweep/plan.hpp"
#include "sweep/recovery.hpp"

namespace ssvm::cli {
namespace {

using Verdict = CheckResult::Verdict;

/// Ready before each test, since a signal handler may only write it.
std::array<char, 512> last_words;

void report_crashes_as(const std::string& claim) {
  const char* const hint = claim.starts_with("concurrent") ? ": a plugin is not thread-safe" : "";
  std::snprintf(last_words.data(), last_words.size(), "FAILED  %s\n        the process crashed in this test%s\n",
                claim.c_str(), hint);
  for (const int signal : crash_signals) {
    std::signal(signal, [](int /*signal*/) {
      std::ignore = write(STDOUT_FILENO, last_words.data(), std::strlen(last_words.data()));
      _exit(exit_status::failed);
    });
  }
}

std::string conclusion_of(const std::map<Verdict, std::size_t>& counts) {
  const auto checks = [&](Verdict verdict) { return count_of(counts.at(verdict), "check"); };
  if (counts.contains(Verdict::failed)) return checks(Verdict::failed) + " failed.";
  if (counts.contains(Verdict::untested)) {
    return checks(Verdict::untested) +
           " found no valid rival, and so tested nothing. Give the experiment small examples with several outputs.";
  }
  if (counts.contains(Verdict::unsure))
    return "No check failed, but " + checks(Verdict::unsure) + " found what may be a bug. See each for what to do.";
  if (counts.contains(Verdict::sampled)) {
    return "No check failed, but " + checks(Verdict::sampled) +
           " had no case small enough for brute force. A few small examples would test more.";
  }
  return "All checks passed.";
}

int check(const Arguments& arguments) {
  const Registry registry = find_plugins(arguments);
  const Plan plan = make_plan(with_overrides(Experiment::read(arguments.one("EXPERIMENT.ini")), arguments), registry);
  tell_notes(plan.notes);
  std::map<Verdict, std::size_t> counts;
  const auto show = [&](const CheckResult& result) {
    print(fmt::format("{:<8}{}\n", result.word(), result.claim));
    for (std::string_view rest = result.detail; !rest.empty();) print(fmt::format("        {}\n", take_line(rest)));
    ++counts[result.verdict];
  };
  // Trials that share a loss share the features and the data too.
  std::set<std::pair<const Instance*, std::string>> checked;
  for (const Trial& trial : plan.trials) {
    std::string oracle = trial.oracle->record().name;
    for (const OptionValue& option : trial.oracle->record().options) oracle += " " + option.text;
    if (!checked.emplace(trial.loss.get(), oracle).second) continue;
    if (checked.size() > 1) print("\n");
    if (!plan.sweep.axes.empty()) print(fmt::format("With {}:\n", describe_settings(trial.settings, plan.sweep.axes)));
    report_crashes_as(trial.task->features().plugin().title() + " describes the examples, and pieces cut from them");
    check_plugins(trial.problem(trial.task->train()), trial.options.seed, {report_crashes_as, show});
  }
  std::set<std::pair<const Task*, std::string>> checked_kernels;
  for (const Trial& trial : plan.trials) {
    // One choice of its options stands for the others.
    if (trial.options.kernel_terms.empty() ||
        !checked_kernels.emplace(trial.task.get(), trial.options.kernel.value_or("")).second)
      continue;
    check_kernel(trial.options.kernel_function, trial.task->train().inputs().input.rows, trial.options.seed,
                 {report_crashes_as, show});
  }
  print("\n" + conclusion_of(counts) + "\n");
  return counts.contains(Verdict::failed) || counts.contains(Verdict::untested) ? exit_status::failed
                                                                                : exit_status::done;
}

}  // namespace

Command plugin_check_command() {
  return {"plugin check",
          {"EXPERIMENT.ini"},
          "test the experiment's plugins against the contract and brute force",
          {set_flag, threads_flag, plugin_dir_flag},
          check};
}

}  // namespace ssvm::cli
