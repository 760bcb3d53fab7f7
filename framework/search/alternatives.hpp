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

/// The highest score of an output that meets them, or −∞.
double best_score(Search& search, std::span<const Restriction> restrictions);

/// That score for each part and state.
Matrix max_marginals(Search& search);

}  // namespace ssvm
