#pragma once

#include "host/scored_example.hpp"
#include "host/slack_search.hpp"

namespace ssvm {

/// An output, known by its loss and by how far it violates its constraint. The default is the truth.
struct Violator {
  double loss = 0;
  double violation = 0;
};

struct Separation : Violator {
  bool is_new = false;  // it beats the incumbent, and Separator::output() holds it
  double bound = 0;     // on every output's violation; infinite if the oracle gives none
};

/// Finds an example's most violated constraint, by whichever method the plugins allow.
class Separator : private SlackSearch::Probe {
 public:
  explicit Separator(const Problem& problem) : example_(problem) {}

  ScoredExample& example() { return example_; }

  /// The best of the incumbent and what the oracle finds for the loaded example.
  Separation separate(Violator incumbent = {});
  ConstOutput output() const { return output_; }
  /// The constraint of a new violator.
  void constraint(const Separation& found, Constraint& result);

 private:
  Separation search_once(Violator incumbent);
  Separation search_slack(Violator incumbent);
  double probe(double lambda, std::span<const SlackSearch::Restriction> restrictions, const SlackSearch::Point* known,
               SlackSearch::Candidate& found) override;
  ssvm_potentials with_costs(double lambda, std::span<const SlackSearch::Restriction> restrictions);
  ssvm_potentials scaled(double factor);
  /// An upper bound on a search's maximum, given the value that it found and the bound that it claims.
  double trusted_bound(double found, double claimed, double known) const;
  double noise(double size) const;

  ScoredExample example_;
  SlackSearch slack_search_;
  std::vector<std::int32_t> output_;
  double truth_score_ = 0;
  ssvm_table losses_{};
  Vector unary_, pairs_;
};

}  // namespace ssvm
