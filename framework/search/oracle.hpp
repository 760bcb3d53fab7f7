#pragma once

#include <cmath>
#include <optional>

#include "host/scored_example.hpp"

namespace ssvm {

/// `factor` times a table like the unary potentials, to add to them.
struct Bonus {
  double factor = 0;
  ssvm_table table = {};
};

/// The calls on an oracle plugin. Each checks the output, and returns the bound that the oracle claims, or NaN.
class Oracle {
 public:
  /// The truth is hidden from the plugin. Some output must meet the restrictions.
  double argmax(const ScoredExample& example, Bonus bonus, std::span<const Restriction> restrictions, States& y);
  /// Likewise, but says whether any does. If none, y has no items, or else state 0 throughout.
  bool try_argmax(const ScoredExample& example, Bonus bonus, std::span<const Restriction> restrictions, States& y);
  /// The plugin's own search, with all scores times `scale`. `violation` need not have its callback set.
  double most_violated(const ScoredExample& example, double scale, ssvm_violation violation, States& y);

  /// By the plugin's own functions, which it must have.
  std::vector<States> best_outputs(const ScoredExample& example, std::span<const Restriction> restrictions,
                                   std::size_t wanted);
  void max_marginals(const ScoredExample& example, std::span<const Restriction> restrictions, Table scores);

  std::uint64_t calls() const { return calls_; }
  /// As the plugin claimed it in its latest search.
  double latest_bound() const { return bound_; }

 private:
  /// Returns what it has added to the score of each output that meets the restrictions. That must outweigh entries of
  /// the size `largest`, which by default is that of all.
  double restrict(ssvm_query& query, const ScoredExample& example, Bonus bonus,
                  std::span<const Restriction> restrictions, bool may_forbid_all, std::optional<double> largest = {});
  /// It leaves y unchecked, and returns the claimed bound on the scores with the bonus.
  double restricted_argmax(const ScoredExample& example, Bonus bonus, std::span<const Restriction> restrictions,
                           bool may_forbid_all, States& y);
  template <class Function, class... Args>
  double call(const ScoredExample& example, States& y, Function function, Args... args);

  Vector unary_, pairs_;
  std::uint64_t calls_ = 0;
  double bound_ = NAN;
};

}  // namespace ssvm
