// Outputs other than the best, by the oracle's own functions where it has them, and else by its plain argmax.
#pragma once

#include "search/search.hpp"

namespace ssvm {

struct ScoredOutput {
  States output;
  double score;
};

/// Up to `wanted` outputs that meet the restrictions, the best first.
std::vector<ScoredOutput> best_outputs(Search& search, const std::vector<Restriction>& restrictions,
                                       std::size_t wanted);

/// `wanted`, or fewer if the example cannot have so many outputs.
std::size_t at_most_all(std::size_t wanted, const ScoredExample& example);

/// The highest score of an output that meets them, or −∞.
double best_score(Search& search, std::span<const Restriction> restrictions);

/// That score for each part and state.
Matrix max_marginals(Search& search);

// Roughly how many operations those take. The example need only be selected.
double work_of_search(const ScoredExample& example);
double work_of_best_outputs(const ScoredExample& example, std::size_t wanted);
double work_of_max_marginals(const ScoredExample& example);

}  // namespace ssvm
