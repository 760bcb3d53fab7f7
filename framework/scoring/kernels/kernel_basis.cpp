#include "scoring/kernels/kernel_basis.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>

#include "scoring/kernels/kernel_simd.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

using simd::panel_rows;
constexpr std::size_t tile_rows = 8 * panel_rows;
static_assert(tile_rows == simd::byte_panel_rows, "a tile is one panel of indicators");
constexpr std::size_t chunk_queries = simd::most_queries;
/// Queries that meet a tile while it is in the second-level cache.
constexpr std::size_t group_queries = 1024;
/// A cached row is fetched from memory while so many before it are added.
constexpr std::size_t rows_ahead = 2;

}  // namespace

/// Rows whose kernel values must be computed. For the panels, those more than three quarters full are filled in, to be
/// multiplied several at a time; the zeros change no bit of a sum.
struct KernelBasis::Queries {
  Queries(std::vector<RowView> sparse, const KernelBasis& basis)
      : rows(std::move(sparse)), layout(basis.layout_for(rows)) {
    const std::size_t width = basis.width_;
    const bool may_fill = layout == Layout::panels && basis.kernel_.needs_products();
    const auto worth_filling = [&](RowView row) { return may_fill && row.size < width && 4 * row.size > 3 * width; };
    filled.resize(width * std::ranges::count_if(rows, worth_filling));
    every_column.resize(filled.empty() ? 0 : width);
    std::iota(every_column.begin(), every_column.end(), 0);
    double* next = filled.data();
    for (RowView& row : rows) {
      norms.push_back(squared_norm(row));
      if (!worth_filling(row)) continue;
      for (std::size_t k = 0; k < row.size; ++k) next[row.column[k]] = row.value[k];
      row = {every_column.data(), next, width};
      next += width;
    }
  }

  std::vector<RowView> rows;
  Layout layout;
  std::vector<double> norms, filled;
  std::vector<std::uint32_t> every_column;
};

KernelBasis::KernelBasis(Kernel kernel, std::vector<RowView> rows, std::size_t width)
    : kernel_(std::move(kernel)),
      offset_(std::exchange(kernel_.offset, 0)),
      rows_(std::move(rows)),
      width_(width),
      norms_(length_for(rows_.size())) {
  std::size_t entries = 0;
  for (const RowView& row : rows_) entries += row.size;
  constexpr std::size_t sparsest_panel = 16;
  const bool has_panels = sparsest_panel * entries >= rows_.size() * width;
  build(has_panels);
  if (has_panels && IndicatorPanels::can_hold(rows_)) indicators_ = IndicatorPanels(rows_, width_);
}

KernelBasis::KernelBasis(const KernelBasis& whole, std::span<const std::uint32_t> members)
    : kernel_(whole.kernel_),
      offset_(whole.offset_),
      rows_(members.size()),
      width_(whole.width_),
      norms_(length_for(members.size())) {
  std::ranges::transform(members, rows_.begin(), [&](std::uint32_t member) { return whole.rows_[member]; });
  build(whole.postings_.empty());
  if (!whole.indicators_.empty()) indicators_ = IndicatorPanels(rows_, width_);
}

void KernelBasis::build(bool has_panels) {
  if (has_panels) {
    panels_.resize(length() * width_);
  } else {
    postings_.resize(tile_count());
  }
  parallel_ranges(tile_count(), 2, [&](std::size_t begin, std::size_t end) {
    for (std::size_t tile = begin; tile < end; ++tile) build_tile(tile);
  });
}

std::size_t KernelBasis::length_for(std::size_t rows) { return (rows + panel_rows - 1) / panel_rows * panel_rows; }

std::size_t KernelBasis::tile_count() const { return (length() + tile_rows - 1) / tile_rows; }

std::size_t KernelBasis::tile_length(std::size_t tile) const {
  return std::min(tile_rows, length() - tile * tile_rows);
}

void KernelBasis::build_tile(std::size_t tile) {
  for (std::size_t j = tile * tile_rows; j < std::min(rows_.size(), (tile + 1) * tile_rows); ++j) {
    const RowView row = rows_[j];
    norms_[j] = squared_norm(row);
    for (std::size_t k = 0; k < row.size; ++k) {
      if (postings_.empty()) {
        panels_[(j / panel_rows * width_ + row.column[k]) * panel_rows + j % panel_rows] = row.value[k];
      } else {
        postings_[tile].push_back({row.column[k], static_cast<std::uint32_t>(j % tile_rows), row.value[k]});
      }
    }
  }
  if (!postings_.empty()) std::ranges::stable_sort(postings_[tile], {}, &Posting::feature);
}

KernelBasis::Layout KernelBasis::layout_for(std::span<const RowView> queries) const {
  if (!postings_.empty()) return Layout::postings;
  return !indicators_.empty() && IndicatorPanels::can_hold(queries) ? Layout::indicators : Layout::panels;
}

void KernelBasis::multiply(Layout layout, std::span<const RowView> queries, double* const* out,
                           std::size_t tile) const {
  const std::size_t count = tile_length(tile);
  switch (layout) {
    case Layout::indicators:
      for (std::size_t q = 0; q < queries.size(); ++q) indicators_.multiply(queries[q], tile, {out[q], count});
      break;
    case Layout::panels:
      simd::multiply_panels(queries, {panels_.data() + tile * tile_rows * width_, count, width_}, out);
      break;
    case Layout::postings:
      for (std::size_t q = 0; q < queries.size(); ++q) multiply_postings(queries[q], out[q], tile);
      break;
  }
}

void KernelBasis::multiply_postings(RowView query, double* out, std::size_t tile) const {
  std::fill_n(out, tile_length(tile), 0);
  auto posting = postings_[tile].begin();
  const auto end = postings_[tile].end();
  for (std::size_t k = 0; k < query.size; ++k) {
    const std::uint32_t feature = query.column[k];
    posting = std::ranges::lower_bound(posting, end, feature, {}, &Posting::feature);
    for (; posting != end && posting->feature == feature; ++posting) {
      out[posting->row] += query.value[k] * posting->value;
    }
  }
}

void KernelBasis::compute(Layout layout, const RowView* queries, const double* norms, std::span<double* const> out,
                          std::size_t tile) const {
  const std::size_t count = tile_length(tile);
  const std::size_t first = tile * tile_rows;
  if (kernel_.needs_products()) multiply(layout, {queries, out.size()}, out.data(), tile);
  kernel_.fill({.width = width_,
                .query_count = out.size(),
                .row_count = std::min(count, rows_.size() - first),
                .queries = queries,
                .rows = &rows_[first],
                .query_norms = norms,
                .row_norms = &norms_[first],
                .panels = panels_.empty() ? nullptr : &panels_[first * width_],
                .length = count,
                .values = out.data()});
}

Matrix KernelBasis::values(std::span<const RowView> queries) const {
  const Queries prepared({queries.begin(), queries.end()}, *this);
  Matrix result(queries.size(), length());
  const std::size_t chunks = (queries.size() + chunk_queries - 1) / chunk_queries;
  parallel_ranges(tile_count() * chunks, 1, [&](std::size_t begin, std::size_t end) {
    std::array<double*, chunk_queries> out{};
    for (std::size_t piece = begin; piece < end; ++piece) {
      const std::size_t tile = piece / chunks;
      const std::size_t first = piece % chunks * chunk_queries;
      const std::size_t count = std::min(chunk_queries, queries.size() - first);
      for (std::size_t q = 0; q < count; ++q) out[q] = &result(first + q, tile * tile_rows);
      compute(prepared.layout, &prepared.rows[first], &prepared.norms[first], std::span(out).first(count), tile);
    }
  });
  if (offset_ != 0) simd::add_constant(offset_, result.values);
  return result;
}

void KernelBasis::values(RowView query, double* out) const {
  const double norm = squared_norm(query);
  const Layout layout = layout_for({&query, 1});
  for (std::size_t tile = 0; tile < tile_count(); ++tile) {
    const std::array part{out + tile * tile_rows};
    compute(layout, &query, &norm, part, tile);
  }
  if (offset_ != 0) simd::add_constant(offset_, {out, length()});
}

bool KernelBasis::read(const KernelCache& cache, std::size_t row, std::span<const std::uint32_t> members,
                       double* out) const {
  if (!cache.read(row, members, out)) return false;
  if (offset_ != 0) simd::add_constant(offset_, {out, length_for(members.size())});
  return true;
}

void KernelBasis::add_offset(std::span<const Coefficient> coefficients, double* scores) const {
  if (offset_ == 0) return;
  std::map<std::uint32_t, double> sums;  // by column
  for (const Coefficient& term : coefficients) sums[term.column] += term.value;
  for (const auto& [column, sum] : sums) simd::add_constant(offset_ * sum, {scores + column * length(), length()});
}

void KernelBasis::accumulate(std::span<const RowView> queries, std::span<const Coefficient> coefficients,
                             double* scores, const Cancellation& cancellation, KernelCache::Use cache) const {
  while (!coefficients.empty()) {
    std::size_t count = 1;
    for (std::size_t rows = 1; count < coefficients.size(); ++count) {
      if (coefficients[count].row != coefficients[count - 1].row && ++rows > group_queries) break;
    }
    accumulate_group(queries, coefficients.first(count), scores, cancellation, cache);
    coefficients = coefficients.subspan(count);
  }
}

void KernelBasis::accumulate_group(std::span<const RowView> queries, std::span<const Coefficient> coefficients,
                                   double* scores, const Cancellation& cancellation, KernelCache::Use cache) const {
  std::vector<std::uint32_t> rows;
  std::vector<std::span<const Coefficient>> terms;  // of each of those
  for (std::size_t begin = 0, end = 0; begin < coefficients.size(); begin = end) {
    rows.push_back(coefficients[begin].row);
    while (end < coefficients.size() && coefficients[end].row == rows.back()) ++end;
    terms.push_back(coefficients.subspan(begin, end - begin));
  }
  KernelCache::Loan places(cache, rows);
  std::vector<RowView> missing;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!places[i].filled) missing.push_back(queries[rows[i]]);
  }
  const Queries prepared(std::move(missing), *this);

  // Each score takes its terms in the order of the coefficients, whether they were cached or not.
  const auto add_tile = [&](std::size_t tile) {
    cancellation.check();
    alignas(64) std::array<double, chunk_queries * tile_rows> uncached;
    std::array<double*, chunk_queries> sources;
    std::array<double*, chunk_queries> out;
    const Table tile_scores(ssvm_table{scores + tile * tile_rows, length()});
    for (std::size_t first = 0, computed = 0; first < rows.size(); first += chunk_queries) {
      const std::size_t chunk = std::min(chunk_queries, rows.size() - first);
      std::size_t count = 0;
      for (std::size_t q = 0; q < chunk; ++q) {
        double* const cached = places[first + q].values;
        sources[q] = cached != nullptr ? cached + tile * tile_rows : &uncached[q * tile_rows];
        if (places[first + q].filled) continue;
        out[count] = sources[q];
        ++count;
      }
      if (count > 0) {
        compute(prepared.layout, &prepared.rows[computed], &prepared.norms[computed], std::span(out).first(count),
                tile);
      }
      computed += count;
      for (std::size_t q = 0; q < chunk; ++q) {
        const std::size_t later = first + q + rows_ahead;
        const bool is_cached = later < rows.size() && places[later].filled;
        const double* const ahead = is_cached ? places[later].values + tile * tile_rows : sources[q];
        simd::add_to_columns(terms[first + q], {sources[q], tile_length(tile)}, tile_scores, ahead);
      }
    }
  };
  parallel_ranges(tile_count(), std::max<std::size_t>(1, 64 / rows.size()), [&](std::size_t begin, std::size_t end) {
    for (std::size_t tile = begin; tile < end; ++tile) add_tile(tile);
  });
  places.mark_filled();
}

}  // namespace ssvm
