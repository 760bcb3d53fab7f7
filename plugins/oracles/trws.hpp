// Approximate search on any graph, by sequential tree-reweighted message passing (Kolmogorov, 2006).
// Messages only move score between edges and their nodes, so the sum of every node's and edge's maximum
// is always an upper bound: that of the LP relaxation's dual. Each sweep also reads off an output and
// polishes it node by node. The search ends when the two meet, which proves the output best, or stall.
#pragma once

#include <cmath>
#include <numeric>
#include <ssvm/plugin.hpp>
#include <utility>

#include "max_plus.hpp"

class Trws {
 public:
  /// Returns an upper bound on all scores. It ends once that is within a share of `closeness` of the output's.
  double run(const ssvm::Potentials& phi, std::size_t most_sweeps, double closeness, ssvm::Output y) {
    prepare(phi);
    double best = -HUGE_VAL;
    double bound = HUGE_VAL;
    double gap_at_checkpoint = HUGE_VAL;
    for (std::size_t sweep = 1; sweep <= most_sweeps; ++sweep) {
      bound = std::min(bound, sweep_nodes(phi, sweep % 2 == 1));
      if (candidate_ != last_read_) {
        last_read_ = candidate_;
        polish(phi);
        if (const double score = phi.score(candidate_); score > best || sweep == 1) {
          best = score;
          std::ranges::copy(candidate_, y.begin());
        }
      }
      if (bound - best <= closeness * std::abs(best)) break;
      if (sweep % 10 != 0) continue;
      if (bound - best > 0.9 * gap_at_checkpoint) break;
      gap_at_checkpoint = bound - best;
    }
    return bound;
  }

 private:
  /// One end of an edge. Its table has a row for each state of the other end.
  struct End {
    std::uint32_t other;
    std::size_t index;  // 2·edge, or 2·edge + 1 at its `to` end; the other end's differs in the last bit
  };

  double* moved(std::size_t end) { return &moved_[end * stride_]; }
  ssvm::Table table(std::size_t end) { return ssvm_table{&tables_[end * states_ * stride_], stride_}; }

  void prepare(const ssvm::Potentials& phi) {
    states_ = phi.states;
    stride_ = std::max<std::size_t>(ssvm::padded(states_), SSVM_LANES);
    every_state_.resize(states_);
    std::iota(every_state_.begin(), every_state_.end(), 0);
    left_.resize(states_);
    ends_.resize(phi.parts);
    for (auto& list : ends_) list.clear();
    tables_.resize(2 * phi.edge_count * states_ * stride_);
    for (std::size_t e = 0; e < phi.edge_count; ++e) {
      ends_[phi.edge(e).from].push_back({phi.edge(e).to, 2 * e});
      ends_[phi.edge(e).to].push_back({phi.edge(e).from, 2 * e + 1});
      for (std::size_t a = 0; a < states_; ++a) {
        for (std::size_t b = 0; b < states_; ++b) table(2 * e)(b, a) = table(2 * e + 1)(a, b) = phi.pair(e, a, b);
      }
    }
    moved_.assign(2 * phi.edge_count * stride_, 0);
    candidate_.assign(phi.parts, 0);
    last_read_.clear();
  }

  /// Moves all that the edge can offer to this end. A forbidden state at the other end has taken +infinity.
  void pull(const End& end) {
    std::ranges::transform(std::span(moved(end.index ^ 1U), states_), left_.begin(), std::negate());
    max_plus::step(every_state_, left_.data(), table(end.index), states_, moved(end.index));
  }

  /// Returns the upper bound.
  double sweep_nodes(const ssvm::Potentials& phi, bool forward) {
    double bound = 0;
    for (std::size_t i = 0; i < phi.parts; ++i) {
      const std::size_t node = forward ? i : phi.parts - 1 - i;
      const auto is_behind = [&](const End& end) { return (end.other < node) == forward; };
      belief_.assign(phi.unary.row(node), phi.unary.row(node) + states_);
      given_choices_ = belief_;
      for (const End& end : ends_[node]) {
        if (is_behind(end)) pull(end);
        add(moved(end.index), belief_);
        add(is_behind(end) ? table(end.index).row(candidate_[end.other]) : moved(end.index), given_choices_);
      }
      candidate_[node] = best_of(given_choices_);
      const auto behind = static_cast<double>(std::ranges::count_if(ends_[node], is_behind));
      const double ahead = static_cast<double>(ends_[node].size()) - behind;
      const double share = 1 / std::max({behind, ahead, 1.0});
      for (const End& end : ends_[node]) {
        if (is_behind(end)) continue;
        double* const own = moved(end.index);
        // Where the edge itself forbids the state, subtracting would take infinity from infinity.
        for (std::size_t b = 0; b < states_; ++b)
          own[b] = belief_[b] == ssvm::forbidden ? HUGE_VAL : own[b] - share * belief_[b];
      }
      bound += (1 - share * ahead) * std::ranges::max(belief_);
    }
    return bound;
  }

  void polish(const ssvm::Potentials& phi) {
    for (bool changed = true; std::exchange(changed, false);) {
      for (std::size_t node = 0; node < phi.parts; ++node) {
        given_choices_.assign(phi.unary.row(node), phi.unary.row(node) + states_);
        for (const End& end : ends_[node]) add(table(end.index).row(candidate_[end.other]), given_choices_);
        const std::int32_t best = best_of(given_choices_);
        if (!(given_choices_[best] > given_choices_[candidate_[node]] + 1e-9 * std::abs(given_choices_[best])))
          continue;
        candidate_[node] = best;
        changed = true;
      }
    }
  }

  /// A forbidden state stays so, whatever its messages hold.
  static void add(const double* values, std::vector<double>& sums) {
    for (std::size_t b = 0; b < sums.size(); ++b) sums[b] += sums[b] == ssvm::forbidden ? 0 : values[b];
  }
  static std::int32_t best_of(const std::vector<double>& values) {
    return static_cast<std::int32_t>(std::ranges::max_element(values) - values.begin());
  }

  std::size_t states_ = 0, stride_ = 0;
  std::vector<std::uint32_t> every_state_;
  std::vector<std::vector<End>> ends_;
  std::vector<double> tables_, moved_, left_, belief_, given_choices_;
  std::vector<std::int32_t> candidate_, last_read_;
};
