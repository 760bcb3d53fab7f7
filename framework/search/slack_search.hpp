#pragma once

#include <deque>

#include "search/oracle.hpp"

namespace ssvm {

/// Maximises Δ(y)·m(y), with m = 1 + score(y) − score(truth), by searches for max m + λΔ.
///
/// Those reach only the convex hull of the points (Δ, m), but each bounds the product by
/// (max m + λΔ)² / 4λ. The search walks the hull to the edge that holds the best product. If a point
/// on that edge would beat the best output seen, it splits the outputs by a part where the edge's
/// two ends differ, and searches both halves. Sarawagi and Gupta, "Accurate max-margin training
/// for structured output spaces" (2008), search over λ too, and stop at the hull.
class SlackSearch {
 public:
  struct Point {
    double product() const { return loss * margin; }
    double height(double lambda) const { return margin + lambda * loss; }

    double loss = 0, margin = 0;
  };
  struct Candidate : Point {
    States output;
    double lambda = 0;  // at which it is the highest
  };

  class Probe {
   public:
    virtual ~Probe() = default;
    /// Finds the allowed output of the highest m + λΔ, and returns an upper bound on that value. `known`, unless null,
    /// belongs to an allowed output. Otherwise there may be none, and the bound is then −∞.
    virtual double probe(double lambda, std::span<const Restriction> restrictions, const Point* known,
                         Candidate& found) = 0;
    /// Requires a state or an item that only one of two outputs has.
    virtual Restriction telling_apart(ConstOutput left, ConstOutput right) const = 0;
    /// Requires, one by one, the states or items of `left` that `right` lacks. Empty if probes need a known output.
    virtual std::vector<Restriction> differences(ConstOutput left, ConstOutput right) const = 0;
    /// Whether there is no time for another probe.
    virtual bool is_hurried() const = 0;
  };

  struct Options {
    std::size_t most_probes = 5000;  // what is left unexplored then stays in the bound
    bool may_split = true;           // probes take restrictions
    double least_loss = 0;           // no output has a smaller positive Δ
    bool stepped = false;            // every Δ is a multiple of least_loss
    double leeway = 0;               // a bound this share above the best output is near enough
  };

  /// Starts from a known output's point, if its Δ is positive. Returns an upper bound on the maximum.
  double run(Probe& probe, const Options& options, Point incumbent);
  /// The best output found, if it beats the incumbent.
  const Candidate* improvement() const { return improved_ ? &best_ : nullptr; }

 private:
  /// The best product lies between `left` and `right` on the hull of one level's outputs.
  struct Level {
    Candidate left, right, found;
  };

  /// `highest`, unless null, is what a probe at this λ would find.
  void explore(double lambda, double bound, const Point* known, const Candidate* highest = nullptr);
  double probe_at(double lambda, const Point* known, Candidate& found);
  double lambda_toward(const Point& end, double lambda) const;
  double lambda_between(const Point& left, const Point& right) const;
  bool must_split_again(const Point& left) const;
  void split(const Level& edge, double bound);
  void split_off_mistakes(const Level& edge, double bound);
  void explore_if_open(const Candidate& end, double bound);
  double peak(double height, double lambda) const;
  double good_enough() const { return (1 + options_.leeway) * best_product_; }
  void leave_open(double bound) { open_bound_ = std::max(open_bound_, bound); }

  Probe* probe_ = nullptr;
  Options options_;
  std::deque<Level> levels_;
  std::vector<Restriction> restrictions_;
  Candidate best_;
  bool improved_ = false;
  bool are_probes_exact_ = true;
  double best_product_ = 0, open_bound_ = 0;
  std::size_t probes_left_ = 0;
};

}  // namespace ssvm
