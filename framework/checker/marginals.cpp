#include "checker/marginals.hpp"

#include "search/likelihood.hpp"
#include "support/error.hpp"

namespace ssvm {

void require_true_marginals(ScoredExample& example, const std::vector<States>& outputs) {
  constexpr double tolerance = 1e-8;
  Likelihood likelihood(example.problem());
  likelihood.load(example.index(), example.query().scores);
  // Taking each output's probability away must leave nothing.
  const Potentials rest = likelihood.marginals();
  double total = 0;
  for (const States& y : outputs) {
    const double probability = std::exp(example.score(y) - likelihood.log_partition());
    total += probability;
    for (std::size_t part = 0; part < rest.parts; ++part) rest.unary(part, y[part]) -= probability;
    for (std::size_t e = 0; e < rest.edge_count; ++e)
      rest.pair(e, y[rest.edge(e).from], y[rest.edge(e).to]) -= probability;
  }
  if (!(std::abs(total - 1) < tolerance))
    fail("by its normaliser, the probabilities of all outputs add up to {:.9g}", total);
  const auto require_nothing_left = [&](const double* row, const char* noun, std::size_t index) {
    for (const double excess : std::span(row, rest.states)) {
      if (!(std::abs(excess) < tolerance)) fail("a marginal of {} {} is off by {:.3g}", noun, index, excess);
    }
  };
  for (std::size_t part = 0; part < rest.parts; ++part) require_nothing_left(rest.unary.row(part), "part", part);
  for (std::size_t e = 0; e < rest.edge_count; ++e) {
    for (std::size_t a = 0; a < rest.states; ++a) require_nothing_left(rest.pairs(e).row(a), "edge", e);
  }
}

}  // namespace ssvm
