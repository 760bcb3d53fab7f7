// Max-marginals where no exact method is at hand. Each is the score of a real output, and so at most the true one.
#pragma once

#include <ssvm/plugin.hpp>
#include <utility>

#include "links.hpp"

/// Changes one node of an output, and lets a few neighbours follow, as Kernighan and Lin's search does.
class NearbyOutputs {
 public:
  NearbyOutputs(const ssvm::Potentials& phi, ssvm::ConstOutput y)
      : phi_(phi), links_(links_of(phi)), start_(y), y_(y.begin(), y.end()) {}

  /// The most that such a change gains, which is seldom above 0.
  double gain_with(std::uint32_t node, std::int32_t state) {
    constexpr std::size_t most_changes = 9;
    double best = ssvm::forbidden;
    for (Change next{node, gain_of(node, state)}; next.gain > ssvm::forbidden; next = best_follower(state)) {
      changed_.emplace_back(next.node, std::exchange(y_[next.node], state));
      best = std::max(best, gain_of_changes());
      if (changed_.size() == most_changes) break;
    }
    for (const auto& [own, earlier] : changed_) y_[own] = earlier;
    changed_.clear();
    return best;
  }

 private:
  struct Change {
    std::uint32_t node = 0;
    double gain = ssvm::forbidden;
  };

  double gain_of(std::uint32_t node, std::int32_t state) const {
    double gain = phi_.unary(node, state) - phi_.unary(node, y_[node]);
    for (const auto& [edge, neighbour, leads] : links_[node]) {
      const ssvm::Table pairs = phi_.pairs(edge);
      const std::int32_t other = y_[neighbour];
      gain += leads ? pairs(state, other) - pairs(y_[node], other) : pairs(other, state) - pairs(other, y_[node]);
    }
    return gain;
  }

  /// Adding up the single changes would lose all digits if one stepped onto a huge penalty and the next off it.
  double gain_of_changes() const {
    double gain = 0;
    for (const auto& [node, earlier] : changed_) {
      gain += phi_.unary(node, y_[node]) - phi_.unary(node, earlier);
      for (const auto& [edge, neighbour, leads] : links_[node]) {
        if (!leads && y_[neighbour] != start_[neighbour]) continue;  // the other end counts it
        const auto [from, to] = phi_.edge(edge);
        gain += phi_.pair(edge, y_[from], y_[to]) - phi_.pair(edge, start_[from], start_[to]);
      }
    }
    return gain;
  }

  Change best_follower(std::int32_t state) const {
    Change best;
    for (const auto& [node, earlier] : changed_) {
      for (const Link& link : links_[node]) {
        if (y_[link.neighbour] == state) continue;
        if (const double gain = gain_of(link.neighbour, state); gain > best.gain) best = {link.neighbour, gain};
      }
    }
    return best;
  }

  const ssvm::Potentials& phi_;
  Links links_;
  ssvm::ConstOutput start_;
  std::vector<std::int32_t> y_;
  std::vector<std::pair<std::uint32_t, std::int32_t>> changed_;  // with their earlier states
};

/// The score of what argmax(phi, y) finds once the node must take the state.
template <class Argmax>
double score_with(const ssvm::Potentials& phi, std::uint32_t node, std::int32_t state, const Argmax& argmax) {
  if (phi.unary(node, state) == ssvm::forbidden) return ssvm::forbidden;
  std::vector<double> values(phi.unary.data, phi.unary.row(phi.parts));
  ssvm::Potentials restricted = phi;
  restricted.unary.data = values.data();
  std::fill_n(restricted.unary.row(node), phi.states, ssvm::forbidden);
  restricted.unary(node, state) = phi.unary(node, state);
  std::vector<std::int32_t> y(phi.parts);
  argmax(restricted, y);
  return restricted.score(y);
}

/// A small graph gets a search for each node and state, and a large one only looks near y, the best output known.
template <class Argmax>
void loopy_max_marginals(const ssvm::Potentials& phi, ssvm::ConstOutput y, const ssvm::Table& scores,
                         const Argmax& argmax) {
  constexpr std::size_t most_searches = 1000;
  const bool is_small = phi.parts * phi.states <= most_searches;
  const double best = phi.score(y);
  NearbyOutputs nearby(phi, y);
  for (std::uint32_t node = 0; node < phi.parts; ++node) {
    for (std::int32_t state = 0; std::cmp_less(state, phi.states); ++state) {
      if (state == y[node]) {
        scores(node, state) = best;
      } else {
        scores(node, state) = is_small ? score_with(phi, node, state, argmax) : best + nearby.gain_with(node, state);
      }
    }
  }
}
