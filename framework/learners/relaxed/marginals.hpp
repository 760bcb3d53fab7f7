#pragma once

#include "scoring/space.hpp"
#include "search/factors.hpp"
#include "support/archive.hpp"

namespace ssvm {

/// The dual variables of one example: a distribution for each factor, over a small working set of its states.
class ExampleMarginals {
 public:
  /// How far w and the messages move when a unit of probability does.
  struct Steps {
    double of_w, of_messages;
  };
  struct Scratch {
    std::vector<double> scores, amounts, direction, violations;
  };

  ExampleMarginals() = default;
  /// All the probability is on the truth.
  ExampleMarginals(std::size_t example, const Case& task);

  void serialize(Archive& archive);
  std::size_t factor_count() const { return start_.size() - 1; }
  bool has_choice(std::size_t factor) const { return start_[factor + 1].choice > start_[factor].choice + 1; }

  /// Lets states that violate nearly as much as those in use join the working sets, and lets idle ones leave.
  void renew(ScoredExample& example, Factors& factors, const Space& space);
  /// Moves probability within one factor, and w and this example's messages with it.
  void improve(std::size_t factor, Steps steps, Space& space, Vector& w, double* messages, Scratch& scratch);

  /// The constraint of a point of the local polytope. Its parts have their own marginals, and its edges agree with
  /// those.
  void constraint(ScoredExample& example, Constraint& result) const;
  /// At least the length of that constraint's normal before anything cancels, which its rounding grows with.
  double norm_bound() const;
  /// How far the probabilities have moved since the last call, squared. Each call sets a new mark.
  double squared_distance_from_mark();
  /// The mean squared length of the rows that its factors use.
  double mean_squared_norm() const;

 private:
  struct Choice {
    std::uint32_t state, other;  // the latter is 0 for a part
    double probability, loss;
    double marked = 0;      // the probability at the last mark
    bool was_used = false;  // then or since
  };
  /// A factor's entries of the score tables are distinct and sorted. A term ties one of them to a choice.
  struct Term {
    std::uint32_t choice, entry;  // both within the factor
    double coefficient;
  };
  struct Start {
    std::uint32_t choice, term, entry;
  };

  std::size_t index_of(std::size_t factor, const Choice& choice) const {
    return factor < parts_ ? choice.state : choice.state * states_ + choice.other;
  }
  void add_renewed(std::size_t factor, std::span<const Choice> old, Factors& factors);
  void add_terms(std::size_t factor, ScoredExample& example, const Factors& factors, const Space& space);
  double messages_at(std::size_t factor, const Choice& choice, const double* messages) const;
  void move_messages(std::size_t factor, const Choice& choice, double amount, double* messages) const;
  double messages_between(std::size_t factor, const Choice& one, const Choice& other) const;
  void add_agreeing_edge(std::size_t e, std::span<double> left, std::span<double> right,
                         std::vector<Marginal>& marginals) const;

  std::size_t example_ = 0, parts_ = 0, states_ = 0;
  std::vector<std::uint32_t> end_start_;  // for each part, in ends_
  std::vector<std::uint32_t> ends_;       // 2·edge, or 2·edge + 1 at its `to` end
  std::vector<Start> start_;              // for each factor
  std::vector<Choice> choices_;
  std::vector<Term> terms_;
  std::vector<Entry> entries_;
  std::vector<double> squared_norms_;  // of the entries' rows
};

}  // namespace ssvm
