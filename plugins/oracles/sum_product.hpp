// Marginals on a graph by variable elimination. Removing a node leaves the logarithm of a sum for each choice of its
// neighbours' states. Going back, each such choice hands its probability on to the terms of its sum.
#pragma once

#include "elimination_order.hpp"
#include "log_sums.hpp"

class SumProduct {
 public:
  SumProduct(const Schedule& schedule, const ssvm::Potentials& phi)
      : steps_(schedule.steps), phi_(phi), tables_(steps_.size()), y_(phi.parts), terms_(phi.states) {}

  /// Returns log Z.
  double run(const ssvm::Potentials& p) {
    double log_partition = 0;
    for (std::size_t s = 0; s < steps_.size(); ++s) {
      const bool is_last_of_component = steps_[s].scope.empty();
      for_each_choice(s, [&] {
        const double log_sum = log_sum_of(phi_.states, [&](std::size_t state) { return terms_[state]; });
        tables_[s].push_back({log_sum, is_last_of_component ? 1.0 : 0.0});
      });
      if (is_last_of_component) log_partition += tables_[s][0].log_sum;
    }
    for (std::size_t s = steps_.size(); s-- > 0;) for_each_choice(s, [&] { hand_on(s, p); });
    return log_partition;
  }

 private:
  struct Entry {
    double log_sum, probability;
  };

  /// For the present states of the step's scope.
  Entry& entry(std::size_t s) {
    const std::vector<std::uint32_t>& scope = steps_[s].scope;
    std::size_t index = 0;
    for (std::size_t axis = scope.size(); axis-- > 0;) index = index * phi_.states + y_[scope[axis]];
    return tables_[s][index];
  }

  double& pair_in(const ssvm::Potentials& tables, std::size_t e) const {
    return tables.pair(e, y_[phi_.edge(e).from], y_[phi_.edge(e).to]);
  }

  /// Goes through the states of the step's scope, and sets the terms of its node for each choice.
  template <class Visit>
  void for_each_choice(std::size_t s, const Visit& visit) {
    const Schedule::Step& step = steps_[s];
    std::size_t& state = y_[step.node];
    for (const std::uint32_t node : step.scope) y_[node] = 0;
    do {
      for (state = 0; state < phi_.states; ++state) {
        terms_[state] = phi_.unary(step.node, state);
        for (const std::size_t e : step.edges) terms_[state] += pair_in(phi_, e);
        for (const std::size_t earlier : step.earlier_steps) terms_[state] += entry(earlier).log_sum;
      }
      visit();
    } while (advance(step.scope));
  }

  /// Counts on like an odometer. Returns false after the last choice.
  bool advance(const std::vector<std::uint32_t>& scope) {
    for (const std::uint32_t node : scope) {
      if (++y_[node] < phi_.states) return true;
      y_[node] = 0;
    }
    return false;
  }

  void hand_on(std::size_t s, const ssvm::Potentials& p) {
    const Schedule::Step& step = steps_[s];
    const auto add = [&](std::size_t state, double probability) {
      y_[step.node] = state;
      p.unary(step.node, state) += probability;
      for (const std::size_t e : step.edges) pair_in(p, e) += probability;
      for (const std::size_t earlier : step.earlier_steps) entry(earlier).probability += probability;
    };
    divide_among(entry(s).probability, phi_.states, [&](std::size_t state) { return terms_[state]; }, add);
  }

  const std::vector<Schedule::Step>& steps_;
  const ssvm::Potentials& phi_;
  std::vector<std::vector<Entry>> tables_;  // by step
  std::vector<std::size_t> y_;
  std::vector<double> terms_;  // of the present sum, by the state of the step's node
};
