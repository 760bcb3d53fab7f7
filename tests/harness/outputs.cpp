#include "harness/outputs.hpp"

#include <utility>

namespace ssvm::test {
namespace {

void add_sets(const ScoredExample& example, States& y, std::size_t taken, std::vector<States>& outputs) {
  if (example.allows(y)) outputs.push_back(y);
  if (taken == y.size()) return;
  for (y[taken] = taken == 0 ? 0 : y[taken - 1] + 1; std::cmp_less(y[taken], example.task().states); ++y[taken])
    add_sets(example, y, taken + 1, outputs);
  y[taken] = SSVM_NO_ITEM;
}

}  // namespace

std::vector<States> all_outputs(const ScoredExample& example) {
  std::vector<States> outputs;
  if (example.kind().has_items()) {
    States none(example.task().parts, SSVM_NO_ITEM);
    add_sets(example, none, 0, outputs);
    return outputs;
  }
  States y(example.task().parts);
  for (std::size_t t = 0; t < y.size();) {
    if (example.allows(y)) outputs.push_back(y);
    for (t = 0; t < y.size() && std::cmp_equal(++y[t], example.task().states); ++t) y[t] = 0;
  }
  return outputs;
}

}  // namespace ssvm::test
