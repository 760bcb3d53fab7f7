// All use of TBB. Work is divided so that no result depends on the number of threads.
#pragma once

#include <any>
#include <cstddef>
#include <functional>
#include <vector>

namespace ssvm {

/// Runs `body` with this many threads for all the loops inside it; 0 takes every core.
void with_threads(std::size_t threads, const std::function<void()>& body);
std::size_t thread_count();
std::size_t thread_index();

/// The processor time of the calling thread, and of what other threads have done in its loops.
double cpu_seconds();

/// Calls body(begin, end) on pieces of [0, count), of about `grain` items or more.
void parallel_ranges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body);

/// The sum of part(begin, end) over fixed pieces of [0, count), added in a fixed order.
double parallel_sum(std::size_t count, std::size_t grain, const std::function<double(std::size_t, std::size_t)>& part);

/// Runs long jobs, starting them in order. Threads that find no job left help the loops inside the others.
void parallel_jobs(std::size_t count, const std::function<void(std::size_t)>& job);
/// The same for parts of the caller's own job, whose processor time is then the caller's.
void parallel_parts(std::size_t count, const std::function<void(std::size_t)>& part);

/// Passes items from `read`, until it gives an empty one, through `work` in parallel, to `write` in order.
void parallel_pipeline(const std::function<std::any()>& read, const std::function<void(std::any&)>& work,
                       const std::function<void(std::any&)>& write);

/// Scratch space for each thread, on cache lines of its own.
template <class T>
class PerThread {
 public:
  explicit PerThread(const T& initial = T()) : slots_(thread_count(), Slot{initial}) {}
  T& local() { return slots_[thread_index()].value; }

 private:
  struct alignas(64) Slot {
    T value;
  };
  std::vector<Slot> slots_;
};

}  // namespace ssvm
