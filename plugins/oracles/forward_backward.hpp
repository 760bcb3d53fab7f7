// The marginals of a chain. Products of exponentials, scaled at each position (Rabiner, 1989), are many times as fast
// as sums of logarithms. The latter take over where the scores lie so far apart that a product could underflow.
#pragma once

#include <numeric>
#include <optional>
#include <vector>

#include "log_sums.hpp"

class ForwardBackward {
 public:
  /// Returns the logarithm of the normaliser.
  double run(const ssvm::Potentials& phi, const ssvm::Potentials& p) {
    states_ = phi.states;
    forward_.assign(phi.parts * states_, 0);
    after_.resize(states_);
    onward_.resize(states_);
    const std::optional<double> log_partition = scaled_forward(phi);
    if (!log_partition) return in_logarithms(phi, p);
    scaled_backward(phi, p);
    return *log_partition;
  }

 private:
  static constexpr double least_scale = 1e-40;

  double* forward(std::size_t t) { return &forward_[t * states_]; }
  double* factors(std::size_t t) { return &factors_[t * states_]; }
  const double* transitions(std::size_t t) const { return &transitions_[is_shared_ ? 0 : t * states_ * states_]; }

  /// Appends exp(entry − the highest), and returns the highest.
  double append_exponentials(const ssvm::Table& table, std::size_t rows, std::vector<double>& to) const {
    double highest = ssvm::forbidden;
    for (std::size_t r = 0; r < rows; ++r)
      highest = std::max(highest, std::ranges::max(std::span(table.row(r), states_)));
    for (std::size_t r = 0; r < rows; ++r) {
      for (const double score : std::span(table.row(r), states_)) to.push_back(std::exp(score - highest));
    }
    return highest;
  }

  /// Leaves in factors(t) the position's exponentials over its scale.
  std::optional<double> scaled_forward(const ssvm::Potentials& phi) {
    is_shared_ = phi.pairs(0).data == phi.pairs(1).data;
    factors_.clear();
    transitions_.clear();
    double log_partition = 0;
    double highest_pair = 0;
    for (std::size_t t = 0; t < phi.parts; ++t) {
      if (t == 1 || (t > 1 && !is_shared_)) highest_pair = append_exponentials(phi.pairs(t - 1), states_, transitions_);
      const double highest = append_exponentials(ssvm_table{phi.unary.row(t), 0}, 1, factors_);
      double* const here = forward(t);
      if (t == 0) {
        std::fill_n(here, states_, 1);
      } else {
        for (std::size_t a = 0; a < states_; ++a)
          add_multiple(forward(t - 1)[a], transitions(t - 1) + a * states_, here);
      }
      const double scale = std::inner_product(here, here + states_, factors(t), 0.0);
      if (!(scale > least_scale)) return std::nullopt;
      for (std::size_t b = 0; b < states_; ++b) {
        factors(t)[b] /= scale;
        here[b] *= factors(t)[b];
      }
      log_partition += highest + highest_pair + std::log(scale);
    }
    return log_partition;
  }

  void scaled_backward(const ssvm::Potentials& phi, const ssvm::Potentials& p) {
    std::ranges::fill(after_, 1);
    for (std::size_t t = phi.parts; t-- > 0;) {
      for (std::size_t b = 0; b < states_; ++b) {
        p.unary(t, b) = forward(t)[b] * after_[b];
        onward_[b] = factors(t)[b] * after_[b];
      }
      if (t == 0) break;
      for (std::size_t a = 0; a < states_; ++a) {
        const double* const row = transitions(t - 1) + a * states_;
        const double before = forward(t - 1)[a];
        double* const pairs = p.pairs(t - 1).row(a);
        for (std::size_t b = 0; b < states_; ++b) pairs[b] += before * row[b] * onward_[b];
        after_[a] = std::transform_reduce(row, row + states_, onward_.data(), 0.0);
      }
    }
  }

  void add_multiple(double factor, const double* row, double* sums) const {
    for (std::size_t b = 0; b < states_; ++b) sums[b] += factor * row[b];
  }

  double in_logarithms(const ssvm::Potentials& phi, const ssvm::Potentials& p) {
    std::copy_n(phi.unary.row(0), states_, forward(0));
    for (std::size_t t = 1; t < phi.parts; ++t) {
      for (std::size_t b = 0; b < states_; ++b) {
        const auto through = [&](std::size_t a) { return forward(t - 1)[a] + phi.pair(t - 1, a, b); };
        forward(t)[b] = phi.unary(t, b) + log_sum_of(states_, through);
      }
    }
    const double log_partition = log_sum_of(states_, [&](std::size_t b) { return forward(phi.parts - 1)[b]; });
    std::ranges::fill(after_, 0);
    for (std::size_t t = phi.parts; t-- > 0;) {
      for (std::size_t b = 0; b < states_; ++b) {
        p.unary(t, b) = std::exp(forward(t)[b] + after_[b] - log_partition);
        onward_[b] = phi.unary(t, b) + after_[b];
      }
      if (t == 0) break;
      for (std::size_t a = 0; a < states_; ++a) {
        const auto onward = [&](std::size_t b) { return phi.pair(t - 1, a, b) + onward_[b]; };
        for (std::size_t b = 0; b < states_; ++b)
          p.pair(t - 1, a, b) += std::exp(forward(t - 1)[a] + onward(b) - log_partition);
        after_[a] = log_sum_of(states_, onward);
      }
    }
    return log_partition;
  }

  std::size_t states_ = 0;
  bool is_shared_ = false;
  std::vector<double> factors_, transitions_, forward_, after_, onward_;
};
