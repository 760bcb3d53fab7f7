#pragma once

#include <memory>

#include "host/constraint.hpp"
#include "host/problem.hpp"
#include "support/parallel.hpp"

namespace ssvm {

/// Relative differences below this may be rounding. A plugin is blamed only for larger ones.
inline constexpr double noise = 1e-7;

/// An output, known by its loss and by how far it violates its constraint. The default is the truth.
struct Violator {
  double loss = 0;
  double violation = 0;
};

struct Separation : Violator {
  bool is_new = false;  // it beats the incumbent
  double bound = 0;     // on every output's violation; infinite if the oracle gives none
};

/// Where a learner gets its constraints, one example at a time. The learner never sees an output. Each thread needs
/// its own separator.
class Separator {
 public:
  virtual ~Separator() = default;

  /// Chooses the example and the w for the calls that follow. The tables must outlive those calls.
  virtual void load(std::size_t example, const ssvm_scores& scores) = 0;

  /// Returns the better of the incumbent and the most violated output. On a large example, the search may end with its
  /// bound a share of `leeway` above what it has found. The truth's score is taken to be lower by `score_error`, to
  /// allow for rounding.
  virtual Separation most_violated(Violator incumbent, double leeway, double score_error) = 0;
  /// The constraint of the new violator that the last search has found.
  virtual void constraint(const Separation& found, Constraint& result) = 0;
  /// Passes on other constraints that the last search has met, and that beat its incumbent.
  virtual void runners_up(const ConstraintSink& /*take*/) {}
  /// Likewise for outputs near the truth, which it guesses with no search.
  virtual void near_misses(const ConstraintSink& /*take*/) {}

  /// Finds the output y of the highest score. If y is wrong, it returns true, with Δ(y) as the offset of `result` and
  /// Ψ(truth) − Ψ(y) as its normal.
  virtual bool find_mistake(Constraint& result) = 0;

  /// Ψ(truth), valid until the next call.
  virtual std::span<const ssvm_term> true_terms() = 0;
  /// Whether it can show that every output but the truth meets its constraint under margin rescaling, with so much to
  /// spare.
  virtual bool is_clear_of_margin(double /*to_spare*/) { return false; }

  virtual std::uint64_t oracle_calls() const = 0;
};

std::unique_ptr<Separator> make_separator(const Problem& problem);

/// A separator for each thread that asks for one.
class Separators {
 public:
  explicit Separators(const Problem& problem) : problem_(problem) {}

  Separator& local();

 private:
  const Problem& problem_;
  PerThread<std::shared_ptr<Separator>> made_;
};

/// Holds the results of searches against an incumbent, on one example. It allows for rounding, which grows with the
/// truth's score and, under slack rescaling, with the loss.
class Incumbent {
 public:
  Incumbent(Violator violator, ssvm_rescaling rescaling, double truth_score)
      : violator_(violator), rescaling_(rescaling), truth_score_(truth_score) {}

  const Violator& violator() const { return violator_; }
  /// The size of the numbers that a violation on this example is summed from.
  double size_of(Violator violator) const;
  /// A violation within this distance of the incumbent's may be the same but for rounding.
  double rounding() const;
  /// The bound on all violations that follows from one call of the oracle, which has `claimed` a bound of its own.
  double bound_after(const Instance& oracle, Violator found, double claimed) const;
  /// What was found if it is clearly better, and otherwise the incumbent, with a bound that covers both.
  Separation against(Separation found) const;

 private:
  Violator violator_;
  ssvm_rescaling rescaling_;
  double truth_score_;
};

/// An upper bound on a search's maximum, given the value that it has found and the bound that it claims. It blames an
/// oracle whose promise a `known` value breaks. `size` is that of the numbers that those values were summed from.
double trusted_bound(const Instance& oracle, double found, double claimed, double known, double size);

}  // namespace ssvm
