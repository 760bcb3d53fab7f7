#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ssvm/views.hpp>
#include <vector>

/// log Σ exp(value_of(i)) over i below the count, without overflow.
template <class Value>
double log_sum_of(std::size_t count, const Value& value_of) {
  double highest = ssvm::forbidden;
  for (std::size_t i = 0; i < count; ++i) highest = std::max(highest, value_of(i));
  if (highest == ssvm::forbidden) return highest;
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += std::exp(value_of(i) - highest);
  return highest + std::log(sum);
}

/// Calls take(i, p) with each term's part p of a probability. The parts add up to it even where the terms are so huge
/// that the logarithm of their sum would round to the highest.
template <class Value, class Take>
void divide_among(double probability, std::size_t count, const Value& value_of, const Take& take) {
  if (probability == 0) return;
  double highest = ssvm::forbidden;
  for (std::size_t i = 0; i < count; ++i) highest = std::max(highest, value_of(i));
  if (highest == ssvm::forbidden) return;
  thread_local std::vector<double> weights;
  weights.resize(count);
  for (std::size_t i = 0; i < count; ++i) weights[i] = std::exp(value_of(i) - highest);
  const double factor = probability / std::reduce(weights.begin(), weights.end());
  for (std::size_t i = 0; i < count; ++i) take(i, factor * weights[i]);
}

/// The marginals where there are no edges. Returns the logarithm of the normaliser.
inline double independent_marginals(const ssvm::Potentials& phi, const ssvm::Potentials& p) {
  double log_partition = 0;
  for (std::size_t part = 0; part < phi.parts; ++part) {
    const double highest = std::ranges::max(std::span(phi.unary.row(part), phi.states));
    if (highest == ssvm::forbidden) return highest;
    const std::span shares(p.unary.row(part), phi.states);
    double sum = 0;
    for (std::size_t state = 0; state < phi.states; ++state) {
      shares[state] = std::exp(phi.unary(part, state) - highest);
      sum += shares[state];
    }
    for (double& share : shares) share /= sum;
    log_partition += highest + std::log(sum);
  }
  return log_partition;
}

/// Adds one output's probability to the marginals.
inline void add_output(ssvm::ConstOutput y, double probability, const ssvm::Potentials& p) {
  for (std::size_t part = 0; part < p.parts; ++part) p.unary(part, y[part]) += probability;
  for (std::size_t e = 0; e < p.edge_count; ++e) p.pair(e, y[p.edge(e).from], y[p.edge(e).to]) += probability;
}
