#pragma once

#include <array>
#include <memory>

#include "scoring/block.hpp"
#include "scoring/heavy_columns.hpp"
#include "scoring/weight_table.hpp"
#include "scoring/weights.hpp"

namespace ssvm {

class GramBlock;
class KernelBlock;
class LinearBlock;
class KernelCache;
struct GramMatrix;

/// Kernel values among a data set's rows, for all the fits on some of its examples. They change no bit of a result.
struct SharedKernelValues {
  std::shared_ptr<KernelCache> cache;  // null if there are none
  const ExampleRows* rows = nullptr;
  Subset examples = {};  // the number there of each of the fit's own
  /// In the place of all that, the whole matrix of a fit that has one score for each example. Only smo takes it.
  GramMatrix* gram = nullptr;
};

struct SpaceOptions {
  /// With the intercept as its offset.
  Kernel whole_kernel() const {
    Kernel whole = kernel;
    whole.offset = intercept ? 1 : 0;
    return whole;
  }

  Kernel kernel;
  bool intercept = false;  // as the weights of a constant feature
  std::size_t cache_bytes = 0;
  double l1 = 0;
  SharedKernelValues shared = {};
};

/// One thread's buffers for Space.
struct SpaceScratch {
  Vector input, edge, zeros, flat;
};

/// The space that w lives in while training on some examples: the input block, linear or in a kernel's
/// space, then the edge and constant blocks. Its functions are Block's, over all three.
class Space {
 public:
  Space(const Layout& layout, const Inputs& inputs, const Subset& examples, const SpaceOptions& options,
        const Cancellation& cancellation = {});

  /// For a solver that knows of scaled_weights(). It must come before any vector is made.
  void scale_heavy_columns(bool is_intercept_free);
  const ScaledWeights& scaled_weights() const { return scaled_; }
  /// Where those lie, with a free intercept.
  const std::vector<WeightTable>& heavy_tables() const { return heavy_tables_; }

  /// Of the L1 term, for each weight. Empty if there is none.
  const Vector& thresholds() const { return thresholds_; }

  std::size_t size() const { return size_; }
  std::size_t own_size() const;
  Vector zero() const { return Vector(size_); }

  /// A model with a kernel has one of these two blocks, which starts where a vector does.
  KernelBlock* kernel_block() { return kernel_block_; }
  GramBlock* gram_block() { return gram_block_; }
  const GramMatrix* gram() const { return gram_; }
  const LinearBlock& linear_block(ssvm_block block) const;
  /// Where a block starts in a vector.
  std::size_t offset(ssvm_block block) const { return offsets_[block]; }
  std::size_t size_of(ssvm_block block) const { return blocks_[block] ? blocks_[block]->size() : 0; }
  /// Where the intercepts lie in a vector of a linear model. Empty if it has none.
  IdRange intercept_places() const { return intercept_places_; }
  /// Of the input or the edge block of a linear model, as LinearBlock gives them. Empty if it has no columns.
  Rows transposed_rows(ssvm_block block) const;
  double inner(const Vector& a, const Vector& b) const;
  double norm_bound(std::size_t example, Entries entries, const double* amounts) const;
  double rounding(double norm_bound, double squared_norm) const;
  ssvm_scores scores(const Vector& w, std::size_t example, SpaceScratch& scratch) const;
  void gather(const Vector& w, std::size_t example, Entries entries, double* scores) const;
  void scatter(Vector& w, std::size_t example, Entries entries, const double* amounts);
  void products(std::size_t example, Entries entries, const double* amounts, double* scores,
                SpaceScratch& scratch) const;
  /// Whether the example has so many rows that a sum of its terms is shorter as a part of w.
  bool is_flat(std::size_t example) const;
  /// Replaces the terms of such an example with their sum, over entries of flat_block.
  void flatten(std::size_t example, std::vector<Entry>& entries, std::vector<double>& amounts,
               SpaceScratch& scratch) const;
  void prefetch_rows(std::size_t example, Entries entries) const;
  void open_batch(const Vector& w, ExampleList examples);
  void flush(Vector& w);

  /// The first of `examples`, as many as suit one batch.
  ExampleList next_batch(ExampleList examples) const;
  Weights weights(const Vector& w) const;
  /// The scores that a kernel model of this space gives all the input rows, summed afresh from its coefficients. Empty
  /// for a linear one.
  Matrix input_scores(const Weights& weights) const;
  Vector vector_of(const Weights& weights, ExampleList examples);

 private:
  void take_thresholds_of_rows();
  template <class Visit>
  void by_block(Entries entries, const Visit& visit) const;
  template <class Visit>
  void each_block(const Visit& visit) const;

  const Inputs& inputs_;
  bool has_all_examples_;
  Cancellation cancellation_;
  std::array<std::unique_ptr<Block>, 3> blocks_;  // null where the layout has no columns
  KernelBlock* kernel_block_ = nullptr;
  GramBlock* gram_block_ = nullptr;
  GramMatrix* gram_;
  std::array<std::size_t, 3> offsets_{};
  IdRange intercept_places_{};
  ScaledWeights scaled_;
  Vector thresholds_;
  std::vector<WeightTable> heavy_tables_;
  std::size_t size_ = 0;
  std::unique_ptr<Block> flat_;
};

}  // namespace ssvm
