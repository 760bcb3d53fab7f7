#pragma once

#include <array>
#include <functional>
#include <optional>

#include "host/problem.hpp"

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
  const char* word() const {
    return std::array{"ok", "sampled", "UNTRIED", "FAILED", "skipped"}.at(static_cast<std::size_t>(verdict));
  }

  std::string claim;
  Verdict verdict;
  std::string detail;  // how it was tested, the smallest counter-example found, or why it does not apply
};

/// Hears each claim before it is tested, since a faulty plugin may crash, and then its result.
struct CheckListener {
  std::function<void(const std::string&)> on_start;
  std::function<void(const CheckResult&)> on_result;
};

/// Tests three plugins against the contract, on some of the examples under seeded random weights.
void check_plugins(const Problem& problem, std::uint64_t seed, const CheckListener& listener);

}  // namespace ssvm
