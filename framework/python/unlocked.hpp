// Python ends a daemon thread that asks for its lock during shutdown, by an unwinding that C++ does not survive. So at
// exit, the work of such threads is cancelled and waited for, and they then sleep until the process is gone.
#pragma once

#include <functional>

namespace ssvm::python {

/// Runs `body` without the interpreter's lock, on so many threads; 0 takes every core.
void unlocked(std::size_t threads, const std::function<void()>& body);

/// Whether the interpreter is waiting to exit.
bool is_exit_waiting();

void register_exit_handler();

}  // namespace ssvm::python
