#include "checker/result.hpp"

#include <fmt/format.h>

#include <cmath>

namespace ssvm {

const char* CheckResult::word() const {
  switch (verdict) {
    case Verdict::passed:
      return "ok";
    case Verdict::sampled:
      return "sampled";
    case Verdict::unsure:
      return "unsure";
    case Verdict::untested:
      return "UNTRIED";
    case Verdict::failed:
      return "FAILED";
    case Verdict::skipped:
      break;
  }
  return "skipped";
}

CheckResult::Verdict verdict_if_held(bool has_rivals, bool is_exhaustive) {
  if (!has_rivals) return CheckResult::Verdict::untested;
  return is_exhaustive ? CheckResult::Verdict::passed : CheckResult::Verdict::sampled;
}

bool is_below(double value, double other, double unit) { return !(value >= other - 1e-8 * (unit + std::abs(other))); }

bool differs(double a, double b, double unit) { return is_below(a, b, unit) || is_below(b, a, unit); }

std::string describe_defeat(const std::string& answer, double worth, const std::string& rival, double rival_worth) {
  return fmt::format("it returned {}, worth {:.9g}, but {} is worth {:.9g}", answer, worth, rival, rival_worth);
}

}  // namespace ssvm
