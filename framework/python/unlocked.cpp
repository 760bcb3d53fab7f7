#include "python/unlocked.hpp"

#include <pthread.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "support/parallel.hpp"

namespace ssvm::python {
namespace {

namespace py = pybind11;

std::atomic<int> running = 0;
std::atomic<bool> is_waiting = false;
std::thread::id exiting_thread;  // guarded by the interpreter's lock

/// With the interpreter's lock.
void sleep_if_exiting() {
  if (exiting_thread == std::thread::id() || exiting_thread == std::this_thread::get_id()) return;
  PyEval_SaveThread();
  while (true) pause();
}

void wait_for_other_threads() {
  exiting_thread = std::this_thread::get_id();
  is_waiting = true;
  const py::gil_scoped_release release;
  while (running > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  is_waiting = false;
}

}  // namespace

void unlocked(std::size_t threads, const std::function<void()>& body) {
  sleep_if_exiting();
  std::exception_ptr failure;
  ++running;
  try {
    const py::gil_scoped_release release;
    if (threads == 0) {
      body();
    } else {
      with_threads(threads, body);
    }
  } catch (...) {
    failure = std::current_exception();
  }
  --running;
  sleep_if_exiting();
  if (failure) std::rethrow_exception(failure);
}

bool is_exit_waiting() { return is_waiting; }

void register_exit_handler() {
  py::module_::import("atexit").attr("register")(py::cpp_function(wait_for_other_threads));
  // A forked child has none of the other threads.
  pthread_atfork(nullptr, nullptr, [] { running = 0; });
}

}  // namespace ssvm::python
