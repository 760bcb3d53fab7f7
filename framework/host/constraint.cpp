#include "host/constraint.hpp"

#include <algorithm>

namespace ssvm {

void TermDifference::start_with(std::span<const ssvm_term> of_truth, double factor) {
  factor_ = factor;
  terms_.clear();
  for (const ssvm_term& term : of_truth)
    terms_.push_back({{term.block, term.row, term.column}, factor * term.coefficient});
}

// Two outputs mostly list the same terms in the same places. Those cancel here, so that write() has few to sort.
void TermDifference::subtract(std::span<const ssvm_term> of_other) {
  const std::size_t true_count = terms_.size();
  for (std::size_t i = 0; i < of_other.size(); ++i) {
    const ssvm_term& term = of_other[i];
    const Term negated{{term.block, term.row, term.column}, -factor_ * term.coefficient};
    if (i < true_count && terms_[i].entry == negated.entry) {
      terms_[i].coefficient += negated.coefficient;
    } else {
      terms_.push_back(negated);
    }
  }
}

void TermDifference::write(double offset, Constraint& result) {
  constexpr std::size_t few_terms = 100;
  const auto is_zero = [](const Term& term) { return term.coefficient == 0; };
  std::erase_if(terms_, is_zero);
  // A graph lists its terms in order, and so the two outputs' need only be merged.
  const auto second = std::ranges::is_sorted_until(terms_, {}, &Term::entry);
  if (terms_.size() > few_terms && std::ranges::is_sorted(second, terms_.end(), {}, &Term::entry)) {
    std::ranges::inplace_merge(terms_, second, {}, &Term::entry);
  } else {
    std::ranges::sort(terms_, {}, &Term::entry);
  }
  for (std::size_t i = 1; i < terms_.size(); ++i) {
    if (terms_[i].entry != terms_[i - 1].entry) continue;
    terms_[i].coefficient += terms_[i - 1].coefficient;
    terms_[i - 1].coefficient = 0;
  }
  result.clear();
  result.offset = offset;
  for (const Term& term : terms_) {
    if (is_zero(term)) continue;
    result.entries.push_back(term.entry);
    result.coefficients.push_back(term.coefficient);
  }
}

}  // namespace ssvm
