// Dead-end elimination (Goldstein, 1994). A node's state is in no best output if another of its states scores more
// whatever its neighbours take. Under a trained model few states are left, and each one less divides a search's tables.
#pragma once

#include <numeric>
#include <ssvm/plugin.hpp>

#include "links.hpp"

/// The states that each node has left, in order, and the potentials of those alone.
class LiveStates {
 public:
  /// The potentials must outlive the calls that follow.
  void keep_all(const ssvm::Potentials& phi) {
    phi_ = &phi;
    is_packed_ = false;
    gains_.resize(phi.states);
    states_.resize(std::max(states_.size(), phi.parts));
    for (std::size_t node = 0; node < phi.parts; ++node) {
      states_[node].resize(phi.states);
      std::iota(states_[node].begin(), states_[node].end(), 0);
    }
  }

  /// Gives each node one turn. If that drops any state, it says so, and another round may drop more.
  bool drop_dead_ends(const Links& links) {
    bool has_dropped = false;
    for (std::size_t node = 0; node < phi_->parts; ++node) has_dropped |= drop_beaten_states(node, links[node]);
    return has_dropped;
  }

  /// Must follow any dropping, before the potentials are read.
  void pack() {
    unary_.resize(phi_->parts * phi_->states);
    for (std::size_t node = 0; node < phi_->parts; ++node) {
      const auto score = [&](std::int32_t state) { return phi_->unary(node, state); };
      std::ranges::transform(of(node), &unary_[node * phi_->states], score);
    }
    pairs_.clear();
    pair_starts_.clear();
    for (std::size_t e = 0; e < phi_->edge_count; ++e) {
      pair_starts_.push_back(pairs_.size());
      for (const std::int32_t a : of(phi_->edge(e).from)) {
        for (const std::int32_t b : of(phi_->edge(e).to)) pairs_.push_back(phi_->pair(e, a, b));
      }
    }
    is_packed_ = true;
  }

  std::span<const std::int32_t> of(std::size_t node) const { return states_[node]; }
  const double* unary(std::size_t node) const {
    return is_packed_ ? &unary_[node * phi_->states] : phi_->unary.row(node);
  }
  ssvm::Table pairs(std::size_t edge) {
    return is_packed_ ? ssvm_table{&pairs_[pair_starts_[edge]], of(phi_->edge(edge).to).size()} : phi_->pairs(edge);
  }

 private:
  /// Two rivals are tried: the state of the highest unary score, and then the one that might gain most on it.
  bool drop_beaten_states(std::size_t node, std::span<const Link> links) {
    std::vector<std::int32_t>& states = states_[node];
    if (states.size() == 1) return false;
    const std::size_t before = states.size();
    std::int32_t rival = std::ranges::max(states, {}, [&](std::int32_t state) { return phi_->unary(node, state); });
    for (int tried = 0; tried < 2 && states.size() > 1; ++tried) {
      find_gains(node, links, rival);
      std::erase_if(states, [&](std::int32_t state) { return gains_[state] < 0; });
      rival = std::ranges::max(states, {}, [&](std::int32_t state) { return gains_[state]; });
    }
    return states.size() < before;
  }

  /// For each state, the most that any output can gain by taking it in place of the rival. Where −∞ meets −∞ the
  /// difference is NaN: of two pairs it raises no maximum, and of two states it counts as no loss.
  void find_gains(std::size_t node, std::span<const Link> links, std::int32_t rival) {
    const std::vector<std::int32_t>& states = states_[node];
    for (const std::int32_t state : states) gains_[state] = phi_->unary(node, state) - phi_->unary(node, rival);
    for (const auto& [edge, neighbour, leads] : links) {
      const ssvm::Table pairs = phi_->pairs(edge);
      const std::size_t own_stride = leads ? pairs.stride : 1;
      const std::size_t other_stride = leads ? 1 : pairs.stride;
      const double* const rivals = pairs.data + rival * own_stride;
      for (const std::int32_t state : states) {
        const double* const own = pairs.data + state * own_stride;
        double most = ssvm::forbidden;
        for (const std::int32_t other : states_[neighbour])
          most = std::max(most, own[other * other_stride] - rivals[other * other_stride]);
        gains_[state] += most;
      }
    }
    gains_[rival] = 0;  // so that a node keeps a state even if all its pairs are forbidden
  }

  const ssvm::Potentials* phi_ = nullptr;
  std::vector<std::vector<std::int32_t>> states_;
  std::vector<double> gains_;
  bool is_packed_ = false;
  std::vector<double> unary_, pairs_;
  std::vector<std::size_t> pair_starts_;
};
