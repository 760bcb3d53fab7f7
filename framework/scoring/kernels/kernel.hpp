#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "data/rows.hpp"
#include "scoring/kernels/value_tables.hpp"
#include "scoring/vector.hpp"
#include "support/cancellation.hpp"

namespace ssvm {

/// An open kernel plugin. <ssvm/abi.h> explains the members.
class KernelTerm {
 public:
  virtual ~KernelTerm() = default;
  virtual void fill(const ssvm_tile& tile) const = 0;

  ssvm_tile_start start = SSVM_FROM_ROWS;
  ssvm_conditioning conditioning{.sensitivity = 1, .resolution = 0};
  bool is_proven = false;
  bool needs_nonnegative = false;
  bool takes_text = false;
  bool is_costly = false;
  std::string title;
  /// Of a costly one, for as long as a KeptValues holds them.
  mutable SharedTables tables;
};

struct Kernel {
  enum class Kind : std::uint8_t {
    linear,
    plugins,            // the sum of `terms`
    precomputed,        // x lists its own kernel values, so a support vector is the unit vector that picks one
    negative_distance,  // −‖x − x'‖, for the learners that compare distances
  };

  /// Whether a tile must hold the dot products of its rows before fill().
  bool needs_products() const;
  /// To be positive semi-definite.
  bool is_proven() const;
  /// Whether a part of the data must keep the columns of the whole. A user's kernel may treat them differently, and a
  /// table of values knows a row by them.
  bool needs_same_columns() const;

  /// Puts the kernel's values into a tile. The queries are the support vectors.
  void fill(const ssvm_tile& tile) const;
  /// The values between a few rows, on this thread. KernelBasis is faster for many.
  Matrix values(std::span<const RowView> queries, std::span<const RowView> rows, std::size_t width) const;
  /// K(queries[i], rows[i]) for each i.
  std::vector<double> diagonal(std::span<const RowView> queries, std::span<const RowView> rows,
                               std::size_t width) const;

  bool operator==(const Kernel& other) const {
    return kind == other.kind && identity == other.identity && offset == other.offset;
  }

  Kind kind = Kind::linear;
  /// A model that has been read from a file has none, until a Predictor opens them.
  mutable std::vector<std::shared_ptr<const KernelTerm>> terms = {};
  std::string identity = {};  // of the terms, with their options
  double offset = 0;          // added to every value: 1 stands for a regularized intercept
};

/// While one of these lives, a costly term of the kernel computes no value twice among rows that have been tabulated.
class KeptValues {
 public:
  KeptValues() = default;
  explicit KeptValues(const Kernel& kernel);

 private:
  std::vector<std::shared_ptr<ValueTables>> tables_;
};

/// Computes the costly terms' values among these rows, if they are kept and fit in so many bytes.
void tabulate(const Kernel& kernel, const Rows& rows, std::size_t limit_bytes, const Cancellation& cancellation);

double squared_norm(RowView row);

/// One coefficient of a kernel expansion.
struct Coefficient {
  bool operator==(const Coefficient&) const = default;

  std::uint32_t row, column;
  double value;
};

}  // namespace ssvm
