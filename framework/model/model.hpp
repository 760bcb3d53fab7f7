#pragma once

#include <array>

#include "data/profile.hpp"
#include "host/plugin_record.hpp"
#include "learners/baselines/neighbours.hpp"
#include "model/calibration.hpp"
#include "scoring/kernels/pair_machines.hpp"

namespace ssvm {

/// All that is needed to predict, given the plugins that it names. It borrows nothing from the training examples.
struct Model {
  /// The two differ only for a model whose machines vote.
  enum class Use : std::uint8_t { prediction, probabilities };

  bool has_probabilities() const { return has_marginals || !calibration.empty(); }
  ExpansionRule rule(Use use = Use::prediction) const {
    if (weights.pairs) return use == Use::prediction ? votes_of_pairs : leads_of_pairs;
    return neighbours > 0 ? vote_of_neighbours(neighbours) : sum_of_kernels;
  }
  /// Calls visit(i, θ) for each examples[i], on all cores.
  void score(const Inputs& inputs, const Subset& examples,
             const std::function<void(std::size_t, const ssvm_scores&)>& visit, const Cancellation& cancellation = {},
             Use use = Use::prediction) const {
    score_examples(weights, inputs, examples, visit, cancellation, rule(use));
  }

  Encoding encoding;
  PluginRecord features, loss, oracle;
  std::vector<PluginRecord> kernel_terms = {};  // of the weights' expansion, if its kernel is made of plugins
  FittedState fitted;
  std::array<std::string, 3> block_names;  // by ssvm_block
  Weights weights;
  std::size_t neighbours = 0;  // if not 0, so many of the stored points vote
  bool has_marginals = false;  // it is a likelihood, whose marginals are its probabilities
  Calibration calibration = {};
  Profile profile = {};
};

}  // namespace ssvm
