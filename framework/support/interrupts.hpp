#pragma once

#include <atomic>
#include <csignal>

namespace ssvm {

/// The status of a process that was told to stop, and did.
inline constexpr int exit_on_interrupt = 128 + SIGINT;

/// How long the program lets a fit go on after a signal, to reach a checkpoint.
inline constexpr double signal_grace_seconds = 2;

inline std::atomic<bool> signalled = false;
inline bool interrupted() { return signalled; }

/// From now on, SIGINT and SIGTERM only set the flag above.
inline void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { signalled = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

}  // namespace ssvm
