// The blocks on the diagonal of a Hessian, one for each column of the weights, factorised. They hold all that the
// features' scales and correlations do to it, so conjugate gradients that they precondition feel neither.
#pragma once

#include <functional>

#include "scoring/gram_sum.hpp"
#include "scoring/weight_table.hpp"
#include "support/cancellation.hpp"

namespace ssvm {

class BlockHessian {
 public:
  /// A sum for each column of each table.
  using Sums = std::vector<GramSum>;

  explicit BlockHessian(std::vector<WeightTable> tables);
  ~BlockHessian();

  /// Makes it the diagonal plus what add(i, sums) adds for all i below the count.
  void factorise(const Vector& diagonal, std::size_t count, const Cancellation& cancellation,
                 const std::function<void(std::size_t, Sums&)>& add);
  /// x ← H⁻¹ x.
  void solve(const Vector& diagonal, Vector& x) const;

 private:
  struct Block;

  template <class Visit>
  void for_each_block(const Visit& visit) const;

  std::vector<WeightTable> tables_;
  std::vector<Block> blocks_;
  std::size_t entries_ = 0;  // of all blocks
  std::vector<Sums> pieces_;
};

}  // namespace ssvm
