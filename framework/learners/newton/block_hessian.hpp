// The blocks on the diagonal of a Hessian, one for each column of the weights, factorised. They hold all that the
// features' scales and correlations do to it, so conjugate gradients that they precondition feel neither.
#pragma once

#include <functional>

#include "scoring/gram_sum.hpp"
#include "scoring/weight_table.hpp"
#include "support/cancellation.hpp"

namespace ssvm {

/// Gives the mean 0 to each row of the tables that a shift does not matter to. Returns what it has taken out.
Vector take_out_shifts(std::span<const WeightTable> tables, Vector& x);

class BlockHessian {
 public:
  /// A sum for each column of each table.
  using Sums = std::vector<GramSum>;

  explicit BlockHessian(std::vector<WeightTable> tables);
  ~BlockHessian();

  /// Makes it the diagonal plus what add(i, sums) adds for all i below the count.
  /// It adds to the diagonal what rounding could take away.
  void factorise(Vector& diagonal, std::size_t count, const Cancellation& cancellation,
                 const std::function<void(std::size_t, Sums&)>& add);
  /// x ← H⁻¹ x, among the vectors that have no shifts.
  void solve(Vector& x) const;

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
