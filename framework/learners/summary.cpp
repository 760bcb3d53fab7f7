#include "learners/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace ssvm {
namespace {

std::pair<const char*, std::string> status_and_reason(Cause cause, double rounding) {
  switch (cause) {
    case Cause::none:
      break;
    case Cause::gap_closed:
      return {status::converged, ""};
    case Cause::work_done:
      return {status::fitted, ""};
    case Cause::no_violations:
      return {status::uncertified, "the oracle is approximate, and found no more violations"};
    case Cause::loose_bounds:
      return {status::stopped, "the oracle's upper bounds cannot close the gap"};
    case Cause::rounding:
      return {status::stopped,
              fmt::format("rounding errors of about {:.1e} leave no room for a proof; raise `tolerance`, {}", rounding,
                          scaling_advice)};
    case Cause::stall:
      return {status::stopped, fmt::format("the gap stopped closing; {}", scaling_advice)};
    case Cause::pass_limit:
      return {status::stopped, fmt::format("`max_passes` was reached; raise it, {}", scaling_advice)};
    case Cause::time_limit:
      return {status::stopped, "`max_seconds` was reached"};
    case Cause::signal:
      return {status::interrupted, "a signal came first"};
  }
  return {"", ""};
}

}  // namespace

std::vector<std::pair<const char*, std::vector<double>>> columns_of(const std::vector<Bounds>& trace) {
  std::vector<std::pair<const char*, std::vector<double>>> columns;
  for (const auto& column : trace_columns) {
    std::vector<double> values(trace.size());
    std::ranges::transform(trace, values.begin(), column.second);
    const bool is_measured = std::ranges::any_of(values, [](double value) { return !std::isnan(value); });
    const auto is_this = [&](const auto& other) { return other.second == column.second; };
    if (is_measured || std::ranges::none_of(held_out_columns, is_this))
      columns.emplace_back(column.first, std::move(values));
  }
  return columns;
}

Summary Summary::ended_by(Cause cause) {
  Summary summary;
  summary.end(cause);
  return summary;
}

void Summary::end(Cause why, double rounding) {
  cause = why;
  std::tie(status, reason) = status_and_reason(why, rounding);
}

void Summary::prove_trace() {
  double lowest_primal = NAN;
  double highest_dual = 0;
  for (Bounds& point : trace) {
    lowest_primal = std::fmin(lowest_primal, point.primal);
    highest_dual = std::fmax(highest_dual, point.dual);
    point.primal = std::isnan(primal) ? primal : std::max(lowest_primal, primal);
    point.dual = std::isnan(dual) ? dual : std::min(highest_dual, dual);
  }
}

bool Summary::is_no_better_than_zero() const {
  const auto origin = std::ranges::find_if(trace, [](const Bounds& bounds) { return bounds.passes > 0; });
  if (origin == trace.end()) return false;
  if (std::isnan(primal)) return status == status::stopped && passes == origin->passes;
  return origin->primal - primal <= std::max(1e-3 * (origin->primal - dual), 1e-14 * primal);
}

}  // namespace ssvm
