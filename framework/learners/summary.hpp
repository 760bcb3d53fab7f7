#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace ssvm {

/// How training ended. Stored as text, and defined in docs/results.md.
namespace status {
inline constexpr const char* converged = "converged";
inline constexpr const char* relaxed = "relaxed";
inline constexpr const char* local = "local";
inline constexpr const char* stopped = "stopped";
inline constexpr const char* interrupted = "interrupted";
inline constexpr const char* uncertified = "uncertified";
inline constexpr const char* failed = "failed";
inline constexpr const char* fitted = "fitted";
}  // namespace status

/// The reason of an interrupted trial.
inline constexpr const char* cut_short = "a signal came first";
/// That of one which is stopped by an oracle that is not exact.
inline constexpr const char* loose_bounds = "the oracle's upper bounds cannot close the gap";

/// Proven bounds on the optimum at one moment of training. NaN stands for a bound that is not known.
struct Bounds {
  double gap() const { return std::isnan(dual) ? dual : primal > 0 ? std::fmax(primal - dual, 0) / primal : primal; }

  double seconds = 0;
  double passes = 0;
  double primal = NAN;
  double dual = NAN;
};

struct Summary : Bounds {
  /// Whether an SVM has gained next to nothing of what there may be to gain on w = 0, where its trace starts.
  bool is_no_better_than_zero() const {
    const auto origin = std::ranges::find_if(trace, [](const Bounds& bounds) { return bounds.passes > 0; });
    if (origin == trace.end()) return false;
    if (std::isnan(primal)) return status == status::stopped && passes == origin->passes;
    return origin->primal - primal <= std::max(1e-3 * (origin->primal - dual), 1e-14 * primal);
  }

  /// Whether training came to its end without the proof that it aimed at.
  bool has_fallen_short() const { return status == status::stopped || status == status::uncertified; }

  std::string status;
  std::string reason;
  std::uint64_t oracle_calls = 0;
  std::vector<Bounds> trace;
  bool is_worth_retrying = false;   // it failed for want of memory or time, which the next run may have
  std::vector<Bounds> rounds = {};  // at the end of each convex problem, where there are several
};

}  // namespace ssvm
