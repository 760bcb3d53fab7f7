// When a process dies, nothing tells which of its running trials was the cause. So the next run tries each of them
// in a process of its own. It does so last, since whatever killed the first run may kill this one at the same trial.
#pragma once

#include <array>
#include <csignal>

#include "support/interrupts.hpp"
#include "sweep/scheduler.hpp"

namespace ssvm {

inline constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};

/// The order in which to do the trials that a folder lacks, so that none can block the rest.
struct Backlog {
  Backlog(const Plan& plan, const Folder& folder, const std::vector<std::size_t>& missing);

  std::vector<std::size_t> together;  // first, in this process
  std::vector<std::size_t> apart;     // then each in a process of its own
};

/// The command for a process that calls run_alone() with this id.
using CommandFor = std::function<std::vector<std::string>(const std::string& id)>;

/// Trains the trials one at a time, each in a process of its own. One that crashes or is killed there is stored as
/// failed.
void train_apart(const Plan& plan, const Folder& folder, const std::vector<std::size_t>& trials,
                 const CommandFor& command_for, Observer& observer);

/// From now on, a crash says what to do next, and leaves its trace in the folder.
void announce_crashes(const Folder& folder);

/// The work of the process that trains one trial. Returns its exit status.
int run_alone(const Plan& plan, const Folder& folder, const std::string& id);

}  // namespace ssvm
