#pragma once

#include <cmath>
#include <map>
#include <queue>

#include "host/item_outputs.hpp"
#include "host/scored_example.hpp"

namespace ssvm {

/// What one more extra item, and one more missed item, add to the aim of a search.
struct Slopes {
  double extra, missed;
};

/// What a search for max score + slopes · counts has found. No output lies above the plane through it.
struct Ceiling {
  double at(Counts other) const {
    return score - slopes.extra * (static_cast<double>(other.extra) - static_cast<double>(counts.extra)) -
           slopes.missed * (static_cast<double>(other.missed) - static_cast<double>(counts.missed));
  }

  Counts counts;
  double score;
  Slopes slopes;
};

/// A loss by counts, on one example. There may be too many pairs of counts to keep a table.
class CountedLosses {
 public:
  void select(const ScoredExample& example);

  double operator()(Counts counts) const { return loss_by_counts(*loss_, true_items_, counts); }
  /// At least the loss of any counts up to these.
  double at_most(Counts counts) const { return is_rising_ ? (*this)(counts) : HUGE_VAL; }
  /// The rise to each side of these counts.
  Slopes slopes_at(Counts counts) const;
  Counts most() const { return {most_items_, true_items_}; }

 private:
  bool find_if_rising() const;

  const Instance* loss_ = nullptr;
  std::size_t true_items_ = 0, most_items_ = 0;
  bool is_rising_ = false;  // in both counts, as every usual loss is
  std::map<std::pair<std::size_t, std::size_t>, bool> known_to_rise_;
};

/// Finds the counts at which the ceilings leave room for the highest violation, by halving boxes of counts.
class CountBounds {
 public:
  struct Peak {
    Counts counts;
    double score = -HUGE_VAL;  // the lowest ceiling there
    double bound = -HUGE_VAL;  // on the violation
  };

  /// Over the counts from `least` to `most`. The ceilings may grow in number between calls.
  CountBounds(const CountedLosses& losses, const Violation& violation, const std::vector<Ceiling>& ceilings,
              Counts least, Counts most);

  /// If no bound is above `enough`, the counts mean nothing, and the bound holds for all.
  Peak highest(double enough);

 private:
  struct Box {
    bool operator<(const Box& other) const { return bound < other.bound; }

    Counts low, high;
    double score = HUGE_VAL, bound = HUGE_VAL;
    std::size_t ceilings_seen = 0;
  };

  void offer(Box box);

  const CountedLosses& losses_;
  Violation violation_;
  const std::vector<Ceiling>& ceilings_;
  std::priority_queue<Box> boxes_;
};

/// The slopes, within `radius` of `centre`, that would put the lowest ceiling at `aim` if there were no outputs but
/// those that these searches found.
struct Facet {
  Facet(std::span<const Ceiling> found, Counts aim, Slopes centre, double radius);

  Slopes slopes{};
  double score = 0;  // of that ceiling
};

}  // namespace ssvm
