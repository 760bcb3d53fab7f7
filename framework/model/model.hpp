#pragma once

#include <array>

#include "host/plugin_record.hpp"
#include "learners/baselines/neighbours.hpp"
#include "model/calibration.hpp"

namespace ssvm {

/// All that is needed to predict, given the plugins that it names. It borrows nothing from the training examples.
struct Model {
  ExpansionRule rule() const { return neighbours > 0 ? vote_of_neighbours(neighbours) : sum_of_kernels; }
  /// Calls visit(i, θ) for each examples[i], on all cores.
  void score(const Inputs& inputs, const Subset& examples,
             const std::function<void(std::size_t, const ssvm_scores&)>& visit,
             const Cancellation& cancellation = {}) const {
    score_examples(weights, inputs, examples, visit, cancellation, rule());
  }

  Encoding encoding;
  PluginRecord features, loss, oracle;
  std::vector<PluginRecord> kernel_terms = {};  // of the weights' expansion, if its kernel is made of plugins
  FittedState fitted;
  std::array<std::string, 3> block_names;  // by ssvm_block
  Weights weights;
  std::size_t neighbours = 0;  // if not 0, so many of the stored points vote
  Calibration calibration = {};
};

}  // namespace ssvm
