#include <algorithm>
#include <thread>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "cli/summary.hpp"
#include "support/text.hpp"

namespace ssvm::cli {
namespace {

void print_plan(const Plan& plan, const Folder& folder, const std::vector<std::size_t>& missing) {
  for (std::size_t i = 0; i < plan.trials.size(); ++i) {
    const Trial& trial = plan.trials[i];
    const bool is_missing = std::ranges::count(missing, trial.id, [&](std::size_t m) { return plan.trials[m].id; }) > 0;
    std::vector<std::string> keys = plan.sweep.axes;
    for (const std::string key : {"features.name", "loss.name", "oracle.name", "solver.name"}) {
      if (std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
    print(fmt::format("{}  {:<6}  {}\n", trial.id, is_missing ? "to run" : "stored",
                      describe_settings(trial.settings, keys)));
  }
  print(fmt::format("{} to run, into {}\n", count_of(missing.size(), "trial"), folder.path().string()));
}

int run(const Arguments& arguments) {
  const Registry registry = find_plugins(arguments);
  const Plan plan = make_plan(with_overrides(Experiment::read(arguments.one("EXPERIMENT.ini")), arguments), registry);
  tell(plan.notes);
  const Folder folder(arguments.one("out", "results/" + plan.sweep.name));
  std::vector<std::size_t> missing = running_order(plan);
  const std::size_t total = missing.size();
  std::erase_if(missing, [&](std::size_t i) { return folder.has_finished(plan.trials[i].id); });
  if (arguments.has("dry-run")) {
    print_plan(plan, folder, missing);
    return exit_status::done;
  }

  folder.begin(plan.sweep);
  catch_interrupts();
  tell({fmt::format("{}: {}, {} to run", plan.sweep.name, count_of(total, "trial"), missing.size())});
  {
    Progress progress(plan, missing.size());
    while (!(missing = run_trials(plan, folder, source_of(missing), progress)).empty() && !interrupted()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));  // another process is running them
    }
  }
  const Results results = folder.load();
  folder.write_index(results);
  print(summary_of(results, folder));
  tell(results.notes);
  return exit_status_of(results);
}

}  // namespace

Command run_command() {
  return {"run",
          {"EXPERIMENT.ini"},
          "run the trials that the results folder lacks",
          {set_flag,
           {"out", "DIR", "the results folder (default: results/NAME)"},
           threads_flag,
           plugin_dir_flag,
           {"dry-run", nullptr, "check everything and list the trials, but train nothing"}},
          run};
}

}  // namespace ssvm::cli
