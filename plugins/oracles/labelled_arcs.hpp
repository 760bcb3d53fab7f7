#pragma once

#include <ssvm/plugin.hpp>

#include "log_sums.hpp"

/// Lets a search for heads serve labelled trees too, whose states are head · relations + relation. Each arc takes its
/// best relation, whatever the rest of the tree.
template <class FindHeads>
void with_best_relations(const ssvm::Potentials& phi, ssvm::Output y, const FindHeads& find_heads) {
  const std::size_t heads = phi.parts + 1;
  const std::size_t relations = phi.states / heads;
  if (relations == 1) return find_heads(phi, y);
  const auto best_of = [&](std::size_t word, std::size_t head) {
    const double* const first = &phi.unary(word, head * relations);
    return std::max_element(first, first + relations);
  };
  std::vector<double> scores(phi.parts * heads);
  ssvm::Potentials arcs = phi;
  arcs.states = heads;
  arcs.unary = ssvm_table{scores.data(), heads};
  for (std::size_t word = 0; word < phi.parts; ++word) {
    for (std::size_t head = 0; head < heads; ++head) arcs.unary(word, head) = *best_of(word, head);
  }
  find_heads(arcs, y);
  for (std::size_t word = 0; word < phi.parts; ++word)
    y[word] = static_cast<std::int32_t>(best_of(word, y[word]) - phi.unary.row(word));
}

/// Likewise for the marginals. Each arc weighs as much as all its relations, and they share its probability.
template <class SumOverTrees>
double with_all_relations(const ssvm::Potentials& phi, const ssvm::Potentials& p, const SumOverTrees& sum_over_trees) {
  const std::size_t heads = phi.parts + 1;
  const std::size_t relations = phi.states / heads;
  if (relations == 1) return sum_over_trees(phi.parts, phi.unary, p.unary);
  std::vector<double> buffer(2 * phi.parts * heads);
  const ssvm::Table scores({buffer.data(), heads});
  const ssvm::Table probabilities({scores.row(phi.parts), heads});
  for (std::size_t word = 0; word < phi.parts; ++word) {
    for (std::size_t head = 0; head < heads; ++head)
      scores(word, head) = log_sum_of(relations, [&](std::size_t r) { return phi.unary(word, head * relations + r); });
  }
  const double log_partition = sum_over_trees(phi.parts, scores, probabilities);
  for (std::size_t word = 0; word < phi.parts; ++word) {
    for (std::size_t head = 0; head < heads; ++head) {
      divide_among(
          probabilities(word, head), relations, [&](std::size_t r) { return phi.unary(word, head * relations + r); },
          [&](std::size_t r, double part) { p.unary(word, head * relations + r) = part; });
    }
  }
  return log_partition;
}
