#include "support/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/parallel_reduce.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <ctime>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): ThreadSanitizer's names
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void* address);
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_release(void* address);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace ssvm {
namespace {

using Range = tbb::blocked_range<std::size_t>;

/// Tells ThreadSanitizer of the order that TBB's library keeps out of its sight: a scope comes after all that was
/// released to `after`, and is released to `before` as it ends. In other builds it does nothing.
class Ordered {
 public:
  Ordered(void* after, void* before) : before_(before) { acquire(after); }
  ~Ordered() { release(before_); }
  Ordered(const Ordered&) = delete;
  Ordered& operator=(const Ordered&) = delete;

  static void acquire(void* point) {
    if (__tsan_acquire != nullptr) __tsan_acquire(point);
  }
  static void release(void* point) {
    if (__tsan_release != nullptr) __tsan_release(point);
  }

 private:
  void* before_;
};

/// What other threads have spent in this thread's loops.
std::atomic<double>& seconds_of_helpers() {
  thread_local std::atomic<double> seconds = 0;
  return seconds;
}

/// Charges a scope on another thread to the one whose loop it is.
class Charged {
 public:
  explicit Charged(std::atomic<double>& account) : account_(account), start_(is_helping() ? cpu_seconds() : 0) {}
  ~Charged() {
    if (is_helping()) account_ += cpu_seconds() - start_;
  }
  Charged(const Charged&) = delete;
  Charged& operator=(const Charged&) = delete;

 private:
  bool is_helping() const { return &account_ != &seconds_of_helpers(); }

  std::atomic<double>& account_;
  double start_;
};

/// Spans work that other threads do while the caller waits.
struct Fork {
  Fork() { Ordered::release(&start); }
  ~Fork() { Ordered::acquire(&end); }
  struct Task {
    Ordered ordered;
    Charged charged;
  };
  Task task() { return {{&start, &end}, Charged(account)}; }

  char start = 0, end = 0;
  std::atomic<double>& account = seconds_of_helpers();
};

}  // namespace

void with_threads(std::size_t threads, const std::function<void()>& body) {
  if (threads == 0) threads = tbb::info::default_concurrency();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(static_cast<int>(threads)).execute(body);
}

double cpu_seconds() {
  timespec own{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
  return static_cast<double>(own.tv_sec) + 1e-9 * static_cast<double>(own.tv_nsec) + seconds_of_helpers();
}

std::size_t thread_count() { return tbb::this_task_arena::max_concurrency(); }

std::size_t thread_index() { return std::max(tbb::this_task_arena::current_thread_index(), 0); }

void parallel_ranges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body) {
  if (count <= grain) return body(0, count);
  Fork fork;
  tbb::parallel_for(Range(0, count, grain), [&](const Range& range) {
    const Fork::Task task = fork.task();
    body(range.begin(), range.end());
  });
}

double parallel_sum(std::size_t count, std::size_t grain, const std::function<double(std::size_t, std::size_t)>& part) {
  if (count <= grain) return part(0, count);
  Fork fork;
  return tbb::parallel_deterministic_reduce(
      Range(0, count, grain), 0.0,
      [&](const Range& range, double sum) {
        const Fork::Task task = fork.task();
        return sum + part(range.begin(), range.end());
      },
      std::plus<>());
}

void parallel_jobs(std::size_t count, const std::function<void(std::size_t)>& job) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> errors(std::min(count, thread_count()));
  Fork fork;
  const auto take_jobs = [&](const Range& worker) {
    const Ordered task(&fork.start, &fork.end);
    try {
      // Isolation keeps a thread that waits inside one job from starting another on top of it.
      for (std::size_t i = next++; i < count; i = next++) tbb::this_task_arena::isolate([&] { job(i); });
    } catch (...) {
      // Were TBB to see this, it would cancel the loops inside the other jobs and leave them half done.
      errors[worker.begin()] = std::current_exception();
      next = count;
    }
  };
  tbb::parallel_for(Range(0, errors.size(), 1), take_jobs, tbb::simple_partitioner());
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

void parallel_parts(std::size_t count, const std::function<void(std::size_t)>& part) {
  std::atomic<double>& account = seconds_of_helpers();
  parallel_jobs(count, [&](std::size_t i) {
    const Charged charged(account);
    part(i);
  });
}

void parallel_pipeline(const std::function<std::any()>& read, const std::function<void(std::any&)>& work,
                       const std::function<void(std::any&)>& write) {
  // TBB leaks the items in flight when a stage throws, so the first error waits until they have drained.
  std::exception_ptr error;
  std::atomic<bool> failed = false;
  Fork fork;
  const auto attempt = [&](const auto& stage) {
    const Fork::Task task = fork.task();
    const Ordered after_earlier_stages(&fork.end, &fork.end);
    try {
      if (!failed) stage();
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  };
  const auto first = [&](tbb::flow_control& flow) {
    std::any item;
    attempt([&] { item = read(); });
    if (!item.has_value()) flow.stop();
    return item;
  };
  const auto second = [&](std::any item) {
    attempt([&] { work(item); });
    return item;
  };
  const auto third = [&](std::any item) { attempt([&] { write(item); }); };
  tbb::parallel_pipeline(2 * thread_count(),
                         tbb::make_filter<void, std::any>(tbb::filter_mode::serial_in_order, first) &
                             tbb::make_filter<std::any, std::any>(tbb::filter_mode::parallel, second) &
                             tbb::make_filter<std::any, void>(tbb::filter_mode::serial_in_order, third));
  if (error) std::rethrow_exception(error);
}

}  // namespace ssvm
