#pragma once

#include <limits>
#include <span>

#include "scoring/weights.hpp"

namespace ssvm {

using Entries = std::span<const Entry>;
using ExampleList = std::span<const std::size_t>;

inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
/// Enough to keep all cores searching, and few enough that w is still much the same at the end.
inline constexpr std::size_t usual_batch_rows = 192;

/// One block of a weight vector: size() numbers, on which sums and multiples act entry by entry.
/// Lists of entries are sorted. The const functions may run on several threads.
class Block {
 public:
  virtual ~Block() = default;

  virtual std::size_t size() const = 0;
  /// Without the room that it keeps for the rows of other fits.
  virtual std::size_t own_size() const { return size(); }
  virtual double inner(const double* a, const double* b) const { return dot(a, b, size()); }

  /// Σ |amount| · ‖row‖: by the triangle inequality, at least the norm of what scatter() would add.
  virtual double norm_bound(std::size_t example, Entries entries, const double* amounts) const = 0;
  /// How far rounding may move w·a, for each unit of a's norm_bound(). The arguments are those of w. It is about an ulp
  /// of each product.
  virtual double rounding(double norm_bound, double norm) const { return epsilon * (norm + epsilon * norm_bound); }

  /// The example's whole score table, which may be put in `buffer`.
  virtual ssvm_table table(const double* w, std::size_t example, Vector& buffer) const = 0;
  /// Only some entries of it.
  virtual void gather(const double* w, std::size_t example, Entries entries, double* scores) const = 0;
  /// w += Σ amount · (row ⊗ column). It shows in the open batch at once, and elsewhere after flush().
  virtual void scatter(double* w, std::size_t example, Entries entries, const double* amounts) = 0;
  /// What gather() would give after scatter() into zeros. `zeros` is scratch that is left all zero.
  virtual void products(std::size_t example, Entries entries, const double* amounts, double* scores,
                        Vector& zeros) const = 0;

  /// How many rows a batch should have.
  virtual std::size_t batch_rows() const { return usual_batch_rows; }
  /// Until flush(), only these examples are touched, and only through `w`.
  virtual void open_batch(const double* /*w*/, ExampleList /*examples*/) {}
  virtual void flush(double* /*w*/) {}
  /// Prepares for a gather() of these entries soon.
  virtual void prefetch_rows(std::size_t /*example*/, Entries /*entries*/) const {}

  /// Fills a w of zeros from a matrix like export_to()'s. That of a kernel has a row for every input row.
  virtual void import_from(const Matrix& matrix, const Weights& weights, ExampleList examples, double* w) = 0;
  /// The block's matrix. What else its scores need goes into `weights`.
  virtual Matrix export_to(const double* w, Weights& weights) const = 0;
};

}  // namespace ssvm
