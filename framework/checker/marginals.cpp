#include "checker/marginals.hpp"

#include <map>
#include <numeric>

#include "search/likelihood.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

constexpr double probability_tolerance = 1e-8;

/// Summed over the states of one end, an edge's marginals are those of its other end. Edges may share their table.
void require_consistent_edges(const Potentials& p) {
  std::map<const double*, std::vector<double>> excesses;  // by table: for each state of `from`, and then of `to`
  for (std::size_t e = 0; e < p.edge_count; ++e) {
    const auto [entry, is_new] = excesses.try_emplace(p.pairs(e).data, 2 * p.states);
    std::vector<double>& excess = entry->second;
    for (std::size_t a = 0; a < p.states; ++a) {
      excess[a] -= p.unary(p.edge(e).from, a);
      excess[p.states + a] -= p.unary(p.edge(e).to, a);
      for (std::size_t b = 0; is_new && b < p.states; ++b) {
        excess[a] += p.pair(e, a, b);
        excess[p.states + b] += p.pair(e, a, b);
      }
    }
  }
  for (std::size_t e = 0; e < p.edge_count; ++e) {
    for (const double excess : excesses.at(p.pairs(e).data)) {
      if (!(std::abs(excess) < probability_tolerance * static_cast<double>(p.edge_count)))
        fail("the marginals of edge {} do not add up to those of its ends, but are off by {:.3g}", e, excess);
    }
  }
}

}  // namespace

void require_true_marginals(ScoredExample& example, const std::set<States>& outputs, bool are_all) {
  Likelihood likelihood(example.problem());
  likelihood.load(example.index(), example.query().scores);
  // Taking each output's probability away must leave that of the other outputs, if there are any.
  const Potentials rest = likelihood.marginals();
  double total = 0;
  for (const States& y : outputs) {
    const double probability = std::exp(example.score(y) - likelihood.log_partition());
    total += probability;
    for (std::size_t part = 0; part < rest.parts; ++part) rest.unary(part, y[part]) -= probability;
    for (std::size_t e = 0; e < rest.edge_count; ++e)
      rest.pair(e, y[rest.edge(e).from], y[rest.edge(e).to]) -= probability;
  }
  const auto is_possible = [&](double left) {
    return left > -probability_tolerance && (!are_all || left < probability_tolerance);
  };
  if (!is_possible(1 - total))
    fail("by its normaliser, the probabilities of {} outputs add up to {:.9g}", are_all ? "all" : "some", total);
  const auto require_possible = [&](const double* row, const char* noun, std::size_t index) {
    for (const double left : std::span(row, rest.states)) {
      if (!is_possible(left)) fail("a marginal of {} {} is off by {:.3g}", noun, index, left);
    }
  };
  for (std::size_t part = 0; part < rest.parts; ++part) {
    require_possible(rest.unary.row(part), "part", part);
    const double sum = std::accumulate(rest.unary.row(part), rest.unary.row(part) + rest.states, total);
    if (!(std::abs(sum - 1) < probability_tolerance)) fail("the marginals of part {} add up to {:.9g}", part, sum);
  }
  for (std::size_t e = 0; e < rest.edge_count; ++e) {
    for (std::size_t a = 0; a < rest.states; ++a) require_possible(rest.pairs(e).row(a), "edge", e);
  }
  require_consistent_edges(rest);
}

}  // namespace ssvm
