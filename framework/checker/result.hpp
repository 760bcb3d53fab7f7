// What the checker claims of plugins, and how it reports on each claim.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

namespace ssvm {

/// All the checks. A test plants a bug for each, to prove that it can fail.
enum class Check : std::uint8_t {
  scores,
  expected_terms,
  losses,
  loss_forms,
  prediction,
  forbidden_states,
  forbidden_items,
  reach,
  margin_violation,
  slack_violation,
  best_outputs,
  max_marginals,
  marginals,
  concurrency,
  opaque_losses,
  opaque_prediction,
  opaque_margin_violation,
  opaque_slack_violation,
  kernel_symmetry,
  kernel_definiteness,
  count,
};

struct CheckResult {
  enum class Verdict : std::uint8_t {
    passed,
    sampled,   // it held, but no case was small enough for brute force
    unsure,    // it was broken only where a right plugin may break it
    untested,  // no valid rival was found to try it on
    failed,
    skipped,  // it does not apply
  };

  /// The verdict, as users see it.
  const char* word() const;

  Check check;
  std::string claim;
  Verdict verdict;
  std::string detail;  // how it was tested, the smallest counter-example found, or why it does not apply
};

/// Hears each claim before it is tested, since a faulty plugin may crash, and then its result.
struct CheckListener {
  std::function<void(const std::string&)> on_start;
  std::function<void(const CheckResult&)> on_result;
};

/// A counter-example that does not prove the plugin wrong. Its message says how to settle that.
struct Doubt : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// For a claim that no case has broken.
CheckResult::Verdict verdict_if_held(bool has_rivals, bool is_exhaustive);
/// Whether by more than rounding. `unit` is the size of the terms that the values were summed from.
bool is_below(double value, double other, double unit = 1);
bool differs(double a, double b, double unit = 1);
/// A counter-example to a search.
std::string describe_defeat(const std::string& answer, double worth, const std::string& rival, double rival_worth);

}  // namespace ssvm
