#pragma once

#include "scoring/block.hpp"
#include "scoring/kernels/kernel_rows.hpp"

namespace ssvm {

/// One column of weights in a kernel's space, where the kernel matrix is given and the input rows are not needed. It
/// costs next to nothing to set up. Like a KernelBlock it holds the coefficients β and then the scores Kβ, but a move
/// reaches all the scores at once.
class GramBlock final : public Block {
 public:
  explicit GramBlock(KernelRows& kernel) : kernel_(kernel), count_(kernel.diagonal().size()), half_(padded(count_)) {}

  std::size_t size() const override { return 2 * half_; }
  double inner(const double* a, const double* b) const override { return dot(a, b + half_, count_); }
  double norm_bound(std::size_t example, Entries entries, const double* amounts) const override;
  double rounding(double norm_bound, double /*norm*/) const override { return epsilon * norm_bound; }
  ssvm_table table(const double* w, std::size_t example, Vector& buffer) const override;
  void gather(const double* w, std::size_t example, Entries entries, double* scores) const override;
  void scatter(double* w, std::size_t example, Entries entries, const double* amounts) override;
  void products(std::size_t example, Entries entries, const double* amounts, double* scores,
                Vector& zeros) const override;
  void import_from(const Matrix& matrix, const Weights& weights, ExampleList examples, double* w) override;
  /// The support vectors are known only by their numbers.
  Matrix export_to(const double* w, Weights& weights) const override;

  /// Those that such a model gives all the examples, summed afresh.
  Matrix scores_of(const Weights& weights) const;
  /// To set one leaves the kept scores as they are.
  static double& coefficient(double* w, std::size_t example) { return w[example]; }
  /// The scores that are kept in w.
  std::span<const double> scores_in(const double* w) const { return {w + half_, count_}; }
  KernelRows& kernel() const { return kernel_; }

 private:
  KernelRows& kernel_;
  std::size_t count_, half_;
};

}  // namespace ssvm
