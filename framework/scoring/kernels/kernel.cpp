#include "scoring/kernels/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <ssvm/rows.hpp>

#include "scoring/kernels/kernel_simd.hpp"
#include "scoring/simd.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

// ‖x‖² + ‖z‖² − 2x·z lets a matrix product do the work, but cancels where the points lie close together and
// far from the origin. Centring would not help two such clusters, so those pairs are summed again by differences.
void products_to_squared_distances(const Tile& tile, double resolution) {
  for (std::size_t q = 0; q < tile.query_count; ++q) {
    double* const values = tile.values[q];
    const double norm = tile.query_norms[q];
    if (simd::to_squared_distances(norm, tile.row_norms, resolution, {values, tile.length})) continue;
    for (std::size_t j = 0; j < tile.row_count; ++j) {
      if (!simd::is_accurate(values[j], norm + tile.row_norms[j], resolution))
        values[j] = squared_distance(tile.queries[q], tile.rows[j]);
    }
  }
}

void fill_with_term(const KernelTerm& term, const Tile& tile) {
  if (term.start == SSVM_FROM_SQUARED_DISTANCES) products_to_squared_distances(tile, term.conditioning.resolution);
  // A plugin may leave the padding as it is, and that is then multiplied by zeros.
  if (term.start == SSVM_FROM_ROWS) {
    for (std::size_t q = 0; q < tile.query_count; ++q)
      std::fill(tile.values[q] + tile.row_count, tile.values[q] + tile.length, 0);
  }
  const std::shared_ptr<ValueTables> tables = term.is_costly ? term.tables.if_held() : nullptr;
  if (tables == nullptr || !tables->look_up(tile)) term.fill(tile);
}

/// Each term gets a copy of the dot products.
void fill_with_sum(const Kernel& kernel, const Tile& tile) {
  Matrix sum(tile.query_count, tile.length);
  Matrix part(tile.query_count, tile.length);
  std::vector<double*> starts(tile.query_count);
  for (std::size_t q = 0; q < tile.query_count; ++q) starts[q] = &part(q, 0);
  Tile own = tile;
  own.values = starts.data();
  for (const auto& term : kernel.terms) {
    if (term->start != SSVM_FROM_ROWS) {
      for (std::size_t q = 0; q < tile.query_count; ++q) std::copy_n(tile.values[q], tile.length, starts[q]);
    }
    fill_with_term(*term, own);
    simd::axpby(1, part.values.data(), 1, sum.values.data(), sum.values.size());
  }
  for (std::size_t q = 0; q < tile.query_count; ++q) std::copy_n(&sum(q, 0), tile.length, tile.values[q]);
}

void fill_at_once(const Kernel& kernel, const Tile& tile) {
  if (kernel.kind == Kernel::Kind::negative_distance) {
    products_to_squared_distances(tile, 0);
    for (std::size_t q = 0; q < tile.query_count; ++q) simd::to_negative_roots({tile.values[q], tile.length});
  } else if (kernel.terms.size() == 1) {
    fill_with_term(*kernel.terms.front(), tile);
  } else if (kernel.terms.size() > 1) {
    fill_with_sum(kernel, tile);
  } else if (kernel.kind == Kernel::Kind::plugins) {
    fail("the model's kernel has not been opened");
  }
  if (kernel.offset == 0) return;
  for (std::size_t q = 0; q < tile.query_count; ++q) simd::add_constant(kernel.offset, {tile.values[q], tile.length});
}

bool starts_from_rows(const std::shared_ptr<const KernelTerm>& term) { return term->start == SSVM_FROM_ROWS; }

}  // namespace

double squared_norm(RowView row) { return simd::dot(row.value, row.value, row.size); }

bool Kernel::needs_products() const { return kind != Kind::plugins || !std::ranges::all_of(terms, starts_from_rows); }

bool Kernel::is_proven() const { return std::ranges::all_of(terms, &KernelTerm::is_proven); }

bool Kernel::needs_same_columns() const { return !is_proven() || std::ranges::any_of(terms, &KernelTerm::is_costly); }

KeptValues::KeptValues(const Kernel& kernel) {
  for (const auto& term : kernel.terms) {
    if (term->is_costly) tables_.push_back(term->tables.hold());
  }
}

void tabulate(const Kernel& kernel, const Rows& rows, std::size_t limit_bytes, const Cancellation& cancellation) {
  for (const auto& term : kernel.terms) {
    const std::shared_ptr<ValueTables> tables = term->tables.if_held();
    if (tables == nullptr) continue;
    const Kernel alone{Kernel::Kind::plugins, {term}};
    tables->add(rows, limit_bytes, [&](std::span<const RowView> queries, std::span<const RowView> others) {
      cancellation.check();
      return alone.values(queries, others, rows.width());
    });
  }
}

void Kernel::fill(const Tile& tile) const {
  if (std::ranges::any_of(terms, starts_from_rows)) return fill_at_once(*this, tile);
  // One query's values stay in the first-level cache through all the steps.
  Tile one = tile;
  one.query_count = 1;
  for (std::size_t q = 0; q < tile.query_count; ++q) {
    one.queries = tile.queries + q;
    one.query_norms = tile.query_norms + q;
    one.values = tile.values + q;
    fill_at_once(*this, one);
  }
}

Matrix Kernel::values(std::span<const RowView> queries, std::span<const RowView> rows, std::size_t width) const {
  Matrix result(queries.size(), padded(rows.size() + 1));
  std::vector<double> query_norms(queries.size());
  std::vector<double> row_norms(result.columns);
  std::vector<double*> starts(queries.size());
  std::ranges::transform(queries, query_norms.begin(), squared_norm);
  std::ranges::transform(rows, row_norms.begin(), squared_norm);
  for (std::size_t q = 0; q < queries.size(); ++q) starts[q] = &result(q, 0);
  const Tile tile{width,          queries.size(),     rows.size(),      queries.data(),
                  rows.data(),    query_norms.data(), row_norms.data(), nullptr,
                  result.columns, starts.data()};
  if (needs_products()) fill_by_pairs(tile, [](RowView a, RowView b) { return dot(a, b); });
  fill(tile);
  return result;
}

std::vector<double> Kernel::diagonal(std::span<const RowView> queries, std::span<const RowView> rows,
                                     std::size_t width) const {
  // A call may cost more than the values that are wasted beside the diagonal, as it does in Python.
  const std::size_t together = is_proven() ? 1 : SSVM_PANEL_ROWS;
  std::vector<double> result(rows.size());
  for (std::size_t first = 0; first < rows.size(); first += together) {
    const std::size_t count = std::min(together, rows.size() - first);
    const Matrix block = values(queries.subspan(first, count), rows.subspan(first, count), width);
    for (std::size_t i = 0; i < count; ++i) result[first + i] = block(i, i);
  }
  return result;
}

}  // namespace ssvm
