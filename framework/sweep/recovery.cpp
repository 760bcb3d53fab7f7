#include "sweep/recovery.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

#include "store/claim.hpp"
#include "support/process.hpp"
#include "trial/result.hpp"

namespace ssvm {
namespace {

namespace fs = std::filesystem;

/// The lone process could not run or store its trial, through no fault of the trial's.
constexpr int hindered = 75;

/// What the folder shows of an earlier try at a trial that it lacks.
struct Attempt {
  fs::file_time_type time = fs::file_time_type::min();
  bool was_fatal = false;  // its process died, or ran out of memory
};

Attempt last_attempt(const Folder& folder, const std::string& id) {
  std::error_code absent;
  const fs::path marker = folder.marker_path(id);
  if (fs::file_size(marker, absent) > 0 && !absent && !is_held_open(marker)) {
    return {fs::last_write_time(marker, absent), true};
  }
  try {
    const bool has_failed = load_record(folder.trial_path(id)).summary.status == status::failed;
    return {fs::last_write_time(folder.trial_path(id), absent), has_failed};
  } catch (const InputError&) {
    return {};
  }
}

/// Standard input cannot be read again by another process.
bool reads_standard_input(const Trial& trial) {
  return std::ranges::any_of(trial.settings, [](const auto& entry) { return entry.second == Value("-"); });
}

Process::Ending run_child(const std::vector<std::string>& command) {
  Process child(command);
  while (child.is_running()) {
    if (interrupted()) child.send(SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  const Process::Ending ending = child.wait();
  if (ending.status == hindered || ending.status == exit_on_bad_input) fail("{}", child.errors());
  return ending;
}

void store_death(const Trial& trial, const Folder& folder, Process::Ending ending) {
  const std::string how = ending.signal != 0 ? strsignal(ending.signal) : fmt::format("exit status {}", ending.status);
  const bool is_killed = ending.signal != 0 && std::ranges::count(crash_signals, ending.signal) == 0;
  TrialRecord record = blank_record(trial);
  record.summary.status = status::failed;
  record.summary.is_worth_retrying = is_killed;
  record.summary.reason =
      is_killed ? fmt::format("it was killed when run alone ({}), perhaps for want of memory or CPU time", how)
                : fmt::format("it crashed when run alone ({}), with {}, {} and {}", how,
                              trial.task->features().plugin().title(), trial.loss->plugin().title(),
                              trial.oracle->plugin().title());
  folder.remove_drafts(trial.id);
  TrialResult result{record, {}, {}};
  store_result(folder.trial_path(trial.id), result);
}

}  // namespace

Backlog::Backlog(const Plan& plan, const Folder& folder, const std::vector<std::size_t>& missing) : together(missing) {
  std::map<std::size_t, Attempt> attempts;
  for (const std::size_t i : missing) attempts[i] = last_attempt(folder, plan.trials[i].id);
  // Those never tried, then the others by turns.
  std::ranges::stable_sort(together, {}, [&](std::size_t i) { return attempts[i].time; });
  const auto is_suspect = [&](std::size_t i) { return attempts[i].was_fatal; };
  const auto needs_input = [&](std::size_t i) { return reads_standard_input(plan.trials[i]); };
  if (std::ranges::none_of(missing, is_suspect) || std::ranges::any_of(missing, needs_input)) return;
  // A plugin that has crashed once may do so in any trial.
  const bool has_crashed = fs::exists(folder.crash_path());
  const auto first_apart =
      std::ranges::find_if(together, [&](std::size_t i) { return has_crashed || attempts[i].time != Attempt().time; });
  apart.assign(first_apart, together.end());
  together.erase(first_apart, together.end());
}

void train_apart(const Plan& plan, const Folder& folder, const std::vector<std::size_t>& trials,
                 const CommandFor& command_for, Observer& observer) {
  for (const std::size_t index : trials) {
    if (interrupted()) return;
    const Trial& trial = plan.trials[index];
    const std::optional<Claim> claim = Claim::try_to_take(folder.marker_path(trial.id));
    if (!claim || folder.has_finished(trial.id)) continue;
    if (claim->was_abandoned()) {
      fmt::print(stderr, "an earlier run died while trial {} was running; retrying it alone\n", trial.id);
      folder.remove_drafts(trial.id);
    }
    claim->mark_running();
    const Process::Ending ending = run_child(command_for(trial.id));
    const bool has_stored = ending.status == EXIT_SUCCESS || ending.status == exit_on_interrupt;
    const bool is_there = has_stored && fs::exists(folder.trial_path(trial.id));
    if (!is_there && interrupted()) return;
    if (!is_there) store_death(trial, folder, ending);
    observer.on_stored(index, load_record(folder.trial_path(trial.id)));
  }
  if (!trials.empty()) fs::remove(folder.crash_path());
}

void announce_crashes(const Folder& folder) {
  static const std::string trace = folder.crash_path();
  for (const int signal : crash_signals) {
    std::signal(signal, [](int caught) {
      constexpr std::string_view advice =
          "ssvm: crashed; the same command finds the trial at fault, and does the rest\n";
      std::ignore = write(STDERR_FILENO, advice.data(), advice.size());
      std::ignore = creat(trace.c_str(), 0666);
      std::signal(caught, SIG_DFL);
      std::raise(caught);
    });
  }
}

int run_alone(const Plan& plan, const Folder& folder, const std::string& id) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  catch_interrupts();
  try {
    const auto trial = std::ranges::find(plan.trials, id, &Trial::id);
    if (trial == plan.trials.end()) fail("the experiment or its data changed during the run");
    const fs::path file = folder.trial_path(id);
    TrialResult result =
        run_trial(*trial, {.cancellation = Cancellation(interrupted), .grace_seconds = signal_grace_seconds}, file);
    store_result(file, result);
    discard_checkpoints(*trial, result.record.summary, file);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", cause_of(error));
    return hindered;
  }
  return interrupted() ? exit_on_interrupt : EXIT_SUCCESS;
}

}  // namespace ssvm
