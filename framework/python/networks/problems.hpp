// A batch as problems of the host, so that its searches serve scores that no weights of ours have made.
#pragma once

#include "host/problem.hpp"
#include "python/networks/score_tables.hpp"
#include "python/plugins.hpp"

namespace ssvm::python {

struct Request {
  std::string oracle;
  std::size_t threads;  // 0 takes every core
  std::string loss = "hamming";
  Slice<double> costs = {};  // states × states, in place of that loss
  ssvm_rescaling rescaling = SSVM_MARGIN;
  bool needs_marginals = false;
};

/// One thread's work on the examples of one problem.
class ExampleSearch {
 public:
  virtual ~ExampleSearch() = default;
  /// `place` is the example's number in the problem, and the tables hold its scores.
  virtual void run(const GivenExample& example, std::size_t place, ScoreTables& tables) = 0;
};

using MakeSearch = std::function<std::unique_ptr<ExampleSearch>(const Problem&)>;

/// Runs a search on each example that has a position, and a known one if it has a truth.
void search_batch(Plugins& plugins, const Batch& batch, const Request& request, const MakeSearch& make_search);

}  // namespace ssvm::python
