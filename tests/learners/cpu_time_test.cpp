#include <gtest/gtest.h>

#include <ctime>

#include "support/parallel.hpp"

namespace ssvm::test {
namespace {

constexpr std::size_t pieces = 8;
constexpr double seconds_each = 0.005;

double own_clock() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

void keep_busy() {
  const double start = own_clock();
  while (own_clock() < start + 1.01 * seconds_each) {
  }
}

TEST(CpuTime, ALoopIsChargedToItsCaller) {
  with_threads(2, [] {
    const double start = cpu_seconds();
    parallel_ranges(pieces, 1, [](std::size_t begin, std::size_t end) {
      for (std::size_t piece = begin; piece < end; ++piece) keep_busy();
    });
    parallel_parts(pieces, [](std::size_t /*part*/) { keep_busy(); });
    EXPECT_GE(cpu_seconds() - start, 2 * pieces * seconds_each);
  });
}

TEST(CpuTime, AJobOnAnotherThreadIsNot) {
  with_threads(2, [] {
    const double own_start = own_clock();
    const double start = cpu_seconds();
    parallel_jobs(pieces, [](std::size_t /*job*/) { keep_busy(); });
    const double charged = cpu_seconds() - start;
    EXPECT_LE(charged, own_clock() - own_start + 1e-9);
  });
}

}  // namespace
}  // namespace ssvm::test
