#pragma once

#include <functional>
#include <optional>

#include "host/problem.hpp"
#include "scoring/kernels/kernel.hpp"

namespace ssvm {

struct CheckResult {
  enum class Verdict : std::uint8_t {
    passed,
    sampled,   // it held, but no case was small enough for brute force
    untested,  // no valid rival was found to try it on
    failed,
    skipped,  // it does not apply
  };

  /// The verdict, as users see it.
  const char* word() const;

  std::string claim;
  Verdict verdict;
  std::string detail;  // how it was tested, the smallest counter-example found, or why it does not apply
};

/// Hears each claim before it is tested, since a faulty plugin may crash, and then its result.
struct CheckListener {
  std::function<void(const std::string&)> on_start;
  std::function<void(const CheckResult&)> on_result;
};

/// For a claim that no case has broken.
CheckResult::Verdict verdict_if_held(bool has_rivals, bool is_exhaustive);
/// Whether by more than rounding. `unit` is the size of the terms that the values were summed from.
bool is_below(double value, double other, double unit = 1);
/// A counter-example to a search.
std::string describe_defeat(const std::string& answer, double worth, const std::string& rival, double rival_worth);

/// Tests three plugins against the contract, on some of the examples under seeded random weights.
void check_plugins(const Problem& problem, std::uint64_t seed, const CheckListener& listener);

/// Tests each plugin of a kernel on some of the rows, even if it is declared to be positive semi-definite.
void check_kernel(const Kernel& kernel, const Rows& rows, std::uint64_t seed, const CheckListener& listener);

}  // namespace ssvm
