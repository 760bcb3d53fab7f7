#include "search/opaque_separator.hpp"

#include <cmath>

#include "support/error.hpp"

namespace ssvm {

void OpaqueSeparator::load(std::size_t example, const ssvm_scores& scores) {
  example_ = example;
  scores_ = scores;
}

void OpaqueSeparator::fail_here(const PluginError& error) const {
  fail("{} (at {})", error.what(), problem_.examples.data().where(example_));
}

void OpaqueSeparator::search(OpaqueStructure::Goal goal) {
  problem_.cancellation.check();
  ++calls_;
  try {
    found_ = structure_.search(goal, *problem_.examples[example_].example, scores_, false);
  } catch (const std::runtime_error& error) {
    problem_.oracle.blame(error.what());
  }
  checked_loss(problem_.loss, found_.loss);
  for (const ssvm_term& term : found_.lead) require_finite_term(problem_.features, term);
}

Separation OpaqueSeparator::most_violated(Violator incumbent, double /*leeway*/, double score_error) try {
  const ssvm_rescaling rescaling = problem_.method.rescaling;
  search(rescaling == SSVM_SLACK ? OpaqueStructure::Goal::slack : OpaqueStructure::Goal::margin);
  const Violation violation({.rescaling = rescaling, .truth_score = -score_error});
  const Violator found{found_.loss, violation(found_.loss, score_of(found_.lead, scores_))};
  if (!std::isfinite(found.violation)) throw std::overflow_error("the scores overflowed");
  const Incumbent known(incumbent, rescaling, 0);
  return known.against({found, true, known.bound_after(problem_.oracle, found, NAN)});
} catch (const PluginError& error) {
  fail_here(error);
}

void OpaqueSeparator::write(double factor, Constraint& result) {
  difference_.start_with({}, factor);
  difference_.subtract(found_.lead);
  difference_.write(found_.loss, result);
}

void OpaqueSeparator::constraint(const Separation& found, Constraint& result) {
  write(problem_.method.rescaling == SSVM_SLACK ? found.loss : 1, result);
}

bool OpaqueSeparator::find_mistake(Constraint& result) try {
  search(OpaqueStructure::Goal::score);
  write(1, result);
  return result.offset != 0 || !result.entries.empty();
} catch (const PluginError& error) {
  fail_here(error);
}

std::span<const ssvm_term> OpaqueSeparator::true_terms() {
  true_terms_ = structure_.true_terms(*problem_.examples[example_].example);
  return true_terms_;
}

}  // namespace ssvm
