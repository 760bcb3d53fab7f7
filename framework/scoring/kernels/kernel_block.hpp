#pragma once

#include <memory>
#include <optional>

#include "data/inputs.hpp"
#include "scoring/block.hpp"
#include "scoring/kernels/kernel_batch.hpp"
#include "scoring/kernels/kernel_focus.hpp"
#include "scoring/kernels/pivot.hpp"
#include "scoring/space.hpp"
#include "scoring/weights.hpp"

namespace ssvm {

/// Weights in a kernel's space, held as the coefficients β of the training rows together with the
/// scores θ = Kβ that they give those rows, both by column. Reading a score is then free, and kernel
/// values are needed only for rows whose coefficients move.
///
/// A move reaches the few rows of the open batch at once. flush() carries the batch's net moves to
/// all rows in one matrix product. If that is cancelled, β is whole and can still be exported.
class KernelBlock final : public Block {
 public:
  KernelBlock(const ExampleRows& rows, const Subset& examples, std::size_t columns, const SpaceOptions& options,
              Cancellation cancellation);

  std::size_t size() const override { return 2 * half(); }
  std::size_t own_size() const override { return 2 * columns_ * KernelBasis::length_for(own_places_.size()); }
  double inner(const double* a, const double* b) const override;
  double norm_bound(std::size_t example, Entries entries, const double* amounts) const override;
  /// Kβ cancels after the products are taken, so its rounding does not shrink with the norm.
  double rounding(double norm_bound, double /*norm*/) const override { return epsilon * norm_bound; }
  ssvm_table table(const double* w, std::size_t example, Vector& buffer) const override;
  void gather(const double* w, std::size_t example, Entries entries, double* scores) const override;
  void scatter(double* w, std::size_t example, Entries entries, const double* amounts) override;
  void products(std::size_t example, Entries entries, const double* amounts, double* scores,
                Vector& zeros) const override;
  std::size_t batch_rows() const override;
  void open_batch(const double* w, ExampleList examples) override;
  void flush(double* w) override;

  void import_from(const Matrix& matrix, const Weights& weights, ExampleList examples, double* w) override;
  /// Keeps only the support vectors.
  Matrix export_to(const double* w, Weights& weights) const override;

  /// The input scores that a model of these examples gives their rows. They are summed afresh from its coefficients,
  /// and only the kernel values may come from the cache.
  Matrix scores_of(const Weights& weights) const;
  /// The kernel matrix of some examples of one row each.
  Matrix values_among(ExampleList examples) const;

  /// The rows that have a coefficient, and the sum of each one's largest, in absolute value.
  struct Support {
    std::size_t rows = 0;
    double total_size = 0;
  };
  Support support_of(const double* w) const;
  /// To set one leaves the kept scores as they are.
  double& coefficient(double* w, std::size_t example, Entry entry) const {
    return w[entry.column() * basis_.length() + first_row_[example] + entry.row()];
  }
  /// Computes all the kept scores afresh.
  void rescore_all(double* w) const;
  /// Zeroes the rows that `pattern` does not use, up to a size, and computes the kept scores afresh.
  void prune(double* w, const double* pattern, double largest_dropped);

  /// Looks for a pivot, as pivot.hpp explains, and returns its θ, or 0 if there is none. From then on, the moves in a
  /// batch and products() are those of a − θ u (u·a), and prune() keeps the part of w along u.
  double damp_common_direction();
  /// For each column, the multiple of the pivot's row that is w's part along u.
  std::vector<double> along_pivot(const double* w) const;
  void add_along_pivot(std::span<const double> multiples, double* w);

  /// Where some examples' entries lie in this block.
  Places places_of(ExampleList examples, const std::function<Entries(std::size_t)>& entries_of) const;
  /// What a pass over these places would cost with a focus on them, over what it costs without.
  double share_of_work(const Places& places) const;
  /// From now on flush() moves only these scores, and the others go stale. prune() still computes them all.
  void focus_on(Places places);
  void drop_focus() { focus_.reset(); }
  /// Computes some scores afresh.
  void rescore(const Places& places, std::span<double* const> vectors) const;
  /// Copies the scores that are out of focus.
  void copy_stale_scores(const double* from, double* to) const;

 private:
  void undamped_products(std::size_t example, Entries entries, const double* amounts, double* scores,
                         Vector& zeros) const;
  void add_products_by_column(std::size_t first_row, Entries entries, const double* amounts, double* scores,
                              Vector& zeros) const;
  void add_products_by_tile(std::size_t first_row, Entries entries, const double* amounts, double* scores) const;
  Table kept_scores(const double* w) const { return ssvm_table{const_cast<double*>(w) + half(), basis_.length()}; }
  /// Those that are not zero, by column and then by row.
  std::vector<Coefficient> coefficients_of(const double* w) const;
  /// Kβ by column, without the kernel's offset. It stays valid until the next call.
  const Vector& fresh_sums(std::vector<Coefficient> coefficients) const;
  /// The largest of a row's coefficients, in absolute value.
  double size_of(const double* w, std::size_t row) const;
  std::size_t half() const { return columns_ * basis_.length(); }
  /// The example's scores, transposed.
  Table scores_by_column(const double* w, std::size_t example) const;

  /// One half of a vector at own_places_ alone, laid out as if the basis had no other rows.
  Vector own_part(const double* half) const;

  const ExampleRows& rows_;
  const Subset examples_;
  std::size_t columns_;
  Kernel kernel_;
  const ExampleRows& basis_rows_;  // rows_, or those of the shared kernel values
  Subset basis_examples_;
  std::vector<RowView> views_;  // of the basis
  SparseRows unit_rows_;
  std::vector<RowView> sources_;  // the same rows as support vectors
  std::vector<double> diagonal_;  // K(x, x) of each
  Starts first_row_;              // of each example, in the basis
  Subset own_places_;             // of the rows of examples_, in the basis
  KernelBasis basis_;
  std::shared_ptr<KernelCache> cache_;
  std::optional<KernelFocus> focus_;
  Cancellation cancellation_;
  std::vector<Coefficient> moves_;
  // A solver's last check and the certificate mostly ask for the same sums.
  mutable std::vector<Coefficient> last_summed_;
  mutable Vector last_sums_;

  std::optional<Pivot> pivot_;
  Vector projections_;  // K(x₀, x) / K(x₀, x₀), for each row of the basis

  std::optional<KernelBatch> batch_;
  Starts first_batch_row_;
};

/// The column of a precomputed kernel that stands for training row r: the one that its serial number names, if rows
/// have those.
std::optional<std::size_t> own_kernel_column(const Rows& rows, std::size_t r);

/// The rows of some examples as support vectors: themselves, or for a precomputed kernel the unit
/// vectors, kept in `units`, that pick their columns.
std::vector<RowView> as_support_vectors(const Kernel& kernel, const ExampleRows& rows, ExampleList examples,
                                        SparseRows& units);

}  // namespace ssvm
