// What must hold of the plugins on one sample. Each property throws its counter-example.
#pragma once

#include "checker/result.hpp"
#include "search/search.hpp"
#include "support/random.hpp"

namespace ssvm {

/// How much a claim has been tested.
struct Evidence {
  std::size_t cases = 0;
  std::size_t exhaustive = 0;  // the cases in which all outputs were tried
  std::size_t rivals = 0;      // the outputs tried, other than the one under test
  std::size_t missed = 0;      // the cases in which an oracle that is not exact was beaten
  std::size_t searches = 0;
  double seconds = 0;  // of those searches
};

class Properties {
 public:
  /// The search must have the sample loaded.
  Properties(Search& search, Random& random, Evidence& evidence)
      : search_(search), example_(search.example()), random_(random), evidence_(evidence) {}

  // Of the features.
  void scores();
  void expected_terms();

  // Of the loss.
  void losses();
  void loss_forms();

  // Of the oracle.
  void prediction();
  void forbidden_states();
  void forbidden_items();
  void reaches_truth();
  void reaches_rivals();
  void violation();
  void best_outputs();
  void max_marginals();
  void marginals();

 private:
  bool is_exact() const { return example_.problem().oracle.oracle().guarantee == SSVM_EXACT; }
  /// Counts the outputs as evidence, and returns them.
  std::vector<States> tried(std::vector<States> outputs, const States& answer, bool are_all);
  std::vector<States> rivals(const States& answer);
  std::vector<States> any_outputs();
  /// Another output if there is one. It is no evidence by itself.
  States any_but(const States& y);
  template <class Call>
  auto timed(const Call& call);
  template <class Value>
  void require_best(const States& answer, const std::vector<States>& outputs, double bound, bool must_match,
                    const Value& value_of, double unit = 1);
  void require_reached(const States& y);

  Search& search_;
  ScoredExample& example_;
  Random& random_;
  Evidence& evidence_;
  bool has_all_outputs_ = false;  // among the latest rivals
};

}  // namespace ssvm
