// When a process dies, nothing tells which of its running trials was the cause. So the next run tries
// each of them in a process of its own.
#pragma once

#include <array>
#include <csignal>

#include "cli/command.hpp"
#include "experiment/scheduler.hpp"

namespace ssvm::cli {

inline constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};

/// The flag by which that process is told its trial.
inline constexpr Flag alone_flag{"alone", "ID", nullptr};

/// Retries, one at a time, those of the trials that a dead process left. One that crashes is stored as failed,
/// and then all the rest are trained in that way too.
void retry_abandoned(const Plan& plan, const Folder& folder, const std::vector<std::size_t>& trials,
                     const Arguments& arguments, Observer& observer);

/// From now on, a crash says what to do next.
void announce_crashes();

/// The work of the process that trains one trial.
int run_alone(const Plan& plan, const Folder& folder, const std::string& id);

}  // namespace ssvm::cli
