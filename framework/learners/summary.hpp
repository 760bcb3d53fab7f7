#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "support/archive.hpp"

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

/// Why training ended.
enum class Cause : std::uint8_t {
  none,           // it goes on, or the summary has been read from a file
  gap_closed,     // to within the tolerance
  work_done,      // by a learner that has no objective
  no_violations,  // an approximate oracle finds no more
  loose_bounds,   // those of an oracle that is not exact hold the gap open
  rounding,
  stall,
  pass_limit,
  time_limit,
  signal
};

/// What to tell a user whose problem is too ill-conditioned to solve.
inline constexpr const char* scaling_advice = "scale the features (`scale`), or lower C";

/// Proven bounds on the optimum at one moment of training. NaN stands for a bound that is not known.
struct Bounds {
  double gap() const { return std::isnan(dual) ? dual : primal > 0 ? std::fmax(primal - dual, 0) / primal : primal; }

  double seconds = 0;
  double passes = 0;
  double primal = NAN;
  double dual = NAN;
  double cpu_seconds = 0;
  double oracle_calls = 0;
  double validation = NAN, test = NAN;  // a metric of the best model so far, if that was asked for
};

/// The names under which a trace is stored.
inline constexpr std::array<std::pair<const char*, double Bounds::*>, 8> trace_columns{
    {{"seconds", &Bounds::seconds},
     {"cpu_seconds", &Bounds::cpu_seconds},
     {"passes", &Bounds::passes},
     {"oracle_calls", &Bounds::oracle_calls},
     {"primal", &Bounds::primal},
     {"dual", &Bounds::dual},
     {"validation", &Bounds::validation},
     {"test", &Bounds::test}}};
/// The last two, which are named after their sets.
inline constexpr auto held_out_columns = std::span(trace_columns).last<2>();

/// Each column by its name, but for the held-out sets that were not measured.
std::vector<std::pair<const char*, std::vector<double>>> columns_of(const std::vector<Bounds>& trace);

struct Summary : Bounds {
  static Summary ended_by(Cause cause);
  void serialize(Archive& archive) { archive(static_cast<Bounds&>(*this), status, reason, trace, rounds, cause); }

  /// Sets the cause, and the status and the reason that follow from it. `rounding` is the size of the errors, where
  /// those are the cause.
  void end(Cause why, double rounding = NAN);
  /// A trace is made of the solver's estimates. This widens each point to the final bounds, which makes it a proven
  /// bound on the optimum too.
  void prove_trace();

  /// Whether an SVM has gained next to nothing of what there may be to gain on w = 0, where its trace starts.
  bool is_no_better_than_zero() const;
  /// Whether training came to its end without the proof that it aimed at.
  bool has_fallen_short() const { return status == status::stopped || status == status::uncertified; }
  /// Whether it ended before its problem was solved.
  bool is_cut_short() const { return status == status::stopped || status == status::interrupted; }

  std::string status;
  std::string reason;
  std::vector<Bounds> trace;
  bool is_worth_retrying = false;   // it failed for want of memory or time, which the next run may have
  std::vector<Bounds> rounds = {};  // at the end of each convex problem, where there are several
  Cause cause = Cause::none;
};

}  // namespace ssvm
