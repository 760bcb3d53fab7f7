#include "search/separator.hpp"

#include <algorithm>
#include <cmath>

#include "search/opaque_separator.hpp"
#include "search/search.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

/// An output must beat the incumbent by this share of its size to be worth a constraint.
constexpr double least_progress = 1e-13;

}  // namespace

std::unique_ptr<Separator> make_separator(const Problem& problem) {
  if (problem.features.plugin().opaque != nullptr) return std::make_unique<OpaqueSeparator>(problem);
  return std::make_unique<Search>(problem);
}

Separator& Separators::local() {
  std::shared_ptr<Separator>& separator = made_.local();
  if (!separator) separator = make_separator(problem_);
  return *separator;
}

double Incumbent::size_of(Violator violator) const {
  const double loss = std::abs(violator.loss);
  const double score = std::abs(truth_score_);
  return std::abs(violator.violation) + loss + (rescaling_ == SSVM_SLACK ? loss * score : score);
}

double Incumbent::rounding() const { return noise * size_of(violator_); }

double Incumbent::bound_after(const Instance& oracle, Violator found, double claimed) const {
  // ξ ≥ 0 stands for the truth, which a restricted search (of projective trees, say) may not reach.
  return trusted_bound(oracle, std::max(found.violation, 0.0), std::max(claimed, 0.0), violator_.violation,
                       size_of(violator_) + size_of(found));
}

Separation Incumbent::against(Separation found) const {
  const bool is_better = found.is_new && found.violation > violator_.violation + least_progress * size_of(found);
  return {is_better ? found : violator_, is_better, std::max(found.bound, violator_.violation)};
}

double trusted_bound(const Instance& oracle, double found, double claimed, double known, double size) {
  const ssvm_guarantee guarantee = oracle.oracle().guarantee;
  if (guarantee == SSVM_APPROXIMATE) return HUGE_VAL;
  if (guarantee == SSVM_EXACT) {
    if (found < known - noise * size) {
      oracle.blame(
          fmt::format("it claims to be exact, but its output ({:.9g}) is beaten by a known one ({:.9g}); "
                      "declare an approximate search as such, which in Python is exact=False",
                      found, known));
    }
    return found;
  }
  const double reached = std::max(found, known);
  if (!(claimed >= reached - noise * size)) {
    oracle.blame(fmt::format("its upper bound ({:.9g}) is beaten by a known output ({:.9g})", claimed, reached));
  }
  return std::max(claimed, reached);
}

}  // namespace ssvm
