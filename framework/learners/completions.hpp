#pragma once

#include "learners/job.hpp"
#include "search/search.hpp"

namespace ssvm {

/// Whether a part whose label is known may change its hidden state.
enum class Hidden : std::uint8_t { kept, free };

/// For each example whose truth is only partly seen, an output that agrees with it and stands for it.
class Completions {
 public:
  enum class Stage : std::uint8_t {
    unguessed,  // some example has no output for its truth yet
    settled,
    moving  // the solver's constraints may be those of earlier truths
  };

  explicit Completions(const Examples& examples) : truths(examples.size()), examples_(examples) {}
  void serialize(Archive& archive) { archive(truths, stage); }

  bool has_unknown_labels(const Subset& chosen) const;
  /// The first ones, with the hidden states from a seeded clustering of each label's rows.
  void guess(const Job& job, const Space& space);
  /// Takes the agreeing output of the highest score, for the example that the search has loaded, and gives the
  /// constraint of Ψ(old) − Ψ(new). False if the old one is as good.
  bool complete(Search& search, std::size_t example, Hidden hidden, Constraint& difference);
  std::vector<TruthMove> complete_all(const Job& job, const Space& space, const Vector& w, Hidden hidden);

  std::vector<States> truths;  // by example; empty where all is seen
  Stage stage = Stage::unguessed;

 private:
  /// Leaves the best agreeing output in the search. Each part that keeps its present state gets a bonus.
  void search_agreeing(Search& search, std::size_t example, Hidden hidden, double bonus) const;
  /// Calls visit(i, search) for each of the job's examples that is partly seen, on all cores.
  void each_loaded(const Job& job, const Space& space, const Vector& w,
                   const std::function<void(std::size_t, Search&)>& visit) const;

  const Examples& examples_;
};

}  // namespace ssvm
