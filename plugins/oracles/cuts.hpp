// Searches by minimum cuts. A table of two states is submodular if its attraction, φ(0,0) + φ(1,1) − φ(0,1) − φ(1,0),
// is not negative. A cut is exact on such tables (Kolmogorov and Zabih, 2004).
#pragma once

#include <array>
#include <cmath>
#include <ssvm/plugin.hpp>

#include "min_cut.hpp"

class Cuts {
 public:
  /// A cut can forbid a state, but no pair of states.
  static bool can_take(const ssvm::Potentials& phi) {
    for (std::size_t e = 0; e < phi.edge_count; ++e) {
      for (std::size_t a = 0; a < phi.states; ++a) {
        if (std::ranges::min(std::span(phi.pairs(e).row(a), phi.states)) == ssvm::forbidden) return false;
      }
    }
    return true;
  }

  /// For two states. Returns by how much the best output may beat y, which is 0 if all tables are submodular.
  ///
  /// In any other table, φ(0,0) or φ(1,1) is raised until it is. The best output of those tables is the best of the
  /// true ones too, unless it takes a raised entry. So the entry is chosen that the last guess avoids.
  double search(const ssvm::Potentials& phi, ssvm::Output y) {
    for (std::size_t node = 0; node < phi.parts; ++node) y[node] = phi.unary(node, 1) > phi.unary(node, 0) ? 1 : 0;
    const double excess = cut_raised_tables(phi, y);
    return excess > 0 ? cut_raised_tables(phi, y) : 0;
  }

  /// Whether the last search raised no entry.
  bool was_submodular() const { return raised_.empty(); }

  /// After such a search, which has found y.
  void max_marginals(const ssvm::Potentials& phi, ssvm::ConstOutput y, const ssvm::Table& scores) {
    const double best = phi.score(y);
    for (std::size_t node = 0; node < phi.parts; ++node) {
      scores(node, y[node]) = best;
      scores(node, 1 - y[node]) = best - cut_.cost_of_flip(node);
    }
  }

  /// α-expansion (Boykov, Veksler and Zabih, 2001): for one state after another, any nodes may take it at once.
  void expand(const ssvm::Potentials& phi, ssvm::Output y) {
    double best = phi.score(y);
    std::vector<std::int32_t> moved(y.size());
    std::size_t failures = 0;
    for (std::size_t state = 0; failures < phi.states; state = (state + 1) % phi.states) {
      cut_move(phi, y, state);
      for (std::size_t node = 0; node < y.size(); ++node)
        moved[node] = cut_.is_on(node) ? static_cast<std::int32_t>(state) : y[node];
      ++failures;
      if (const double score = phi.score(moved); score > best) {
        best = score;
        std::ranges::copy(moved, y.begin());
        failures = 1;
      }
    }
  }

 private:
  struct Raise {
    ssvm::Edge edge;
    std::int32_t state;  // of both ends
    double amount;
  };

  /// Huge penalties on a whole row or column must meet each other first, or they would round the rest away.
  static double attraction_of(const ssvm::Table& pairs) {
    const double along_row = pairs(0, 0) - pairs(0, 1);
    const double along_column = pairs(0, 0) - pairs(1, 0);
    const double across = pairs(1, 1) - pairs(0, 1);
    if (std::abs(along_row) > 0x1p16 * (std::abs(along_column) + std::abs(across))) return along_column + across;
    return along_row + (pairs(1, 1) - pairs(1, 0));
  }

  double cut_raised_tables(const ssvm::Potentials& phi, ssvm::Output y) {
    cut_.reset(phi);
    raised_.clear();
    for (std::size_t node = 0; node < phi.parts; ++node) cut_.add_gain(node, phi.unary(node, 1) - phi.unary(node, 0));
    for (std::size_t e = 0; e < phi.edge_count; ++e) {
      const ssvm::Table pairs = phi.pairs(e);
      const double attraction = attraction_of(pairs);
      std::array agreeing{pairs(0, 0), pairs(1, 1)};
      if (attraction < 0) {
        const Raise& raise = raised_.emplace_back(Raise{phi.edge(e), 1 - y[phi.edge(e).from], -attraction});
        agreeing[raise.state] += raise.amount;
      }
      cut_.add_edge(e, agreeing[0], pairs(0, 1), pairs(1, 0), agreeing[1]);
    }
    cut_.solve();
    for (std::size_t node = 0; node < phi.parts; ++node) y[node] = cut_.is_on(node) ? 1 : 0;
    double excess = 0;
    for (const auto& [edge, state, amount] : raised_)
      excess += y[edge.from] == state && y[edge.to] == state ? amount : 0;
    return excess;
  }

  /// A node is on if it takes the state. Where a table is not submodular, moving one end alone is underrated.
  void cut_move(const ssvm::Potentials& phi, ssvm::ConstOutput y, std::size_t state) {
    cut_.reset(phi);
    for (std::size_t node = 0; node < y.size(); ++node)
      cut_.add_gain(node, phi.unary(node, state) - phi.unary(node, y[node]));
    for (std::size_t e = 0; e < phi.edge_count; ++e) {
      const std::int32_t a = y[phi.edge(e).from];
      const std::int32_t b = y[phi.edge(e).to];
      const double of_from = phi.pair(e, state, b) - phi.pair(e, a, b);
      const double of_to = phi.pair(e, a, state) - phi.pair(e, a, b);
      const double of_both = phi.pair(e, state, state) - phi.pair(e, a, b);
      const double lowered = std::min(of_both - of_from - of_to, 0.0) / 2;
      cut_.add_edge(e, 0, of_to + lowered, of_from + lowered, of_both);
    }
    cut_.solve();
  }

  MinCut cut_;
  std::vector<Raise> raised_;
};
