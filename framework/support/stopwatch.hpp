#pragma once

#include <chrono>

#include "support/archive.hpp"

namespace ssvm {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  /// Does the work off the clock.
  template <class Work>
  void leave_out(const Work& work) {
    const Clock::time_point before = Clock::now();
    work();
    start_ += Clock::now() - before;
  }

  /// Reading one back moves this one on to the time that it showed, unless it is past that already.
  void serialize(Archive& archive) {
    const Clock::time_point now = Clock::now();
    Clock::duration elapsed = now - start_;
    archive(elapsed);
    if (now - elapsed < start_) start_ = now - elapsed;
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

}  // namespace ssvm
