#include "scoring/kernels/kernel_block.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "scoring/simd.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

/// A batch's moves reach its own scores at once, on one thread, and all others later. So it must be small beside the
/// data, and yet give each row that a flush reads from memory enough moves to meet. Under a focus a row meets only
/// those of its own column.
constexpr std::size_t fewest_batch_rows = 96;
constexpr std::size_t rows_per_batch_row = 256;
constexpr std::size_t places_per_batch_row = 40;

Subset all_examples_of(const ExampleRows& rows) {
  Subset examples(rows.start.size() - 1);
  std::iota(examples.begin(), examples.end(), 0);
  return examples;
}

std::size_t count_of(const Places& places) {
  std::size_t count = 0;
  for (const std::vector<std::uint32_t>& rows : places) count += rows.size();
  return count;
}

}  // namespace

std::optional<std::size_t> own_kernel_column(const Rows& rows, std::size_t r) {
  const std::vector<std::uint64_t>& ids = rows.ids();
  if (ids.front() != 0) return r;
  const RowView row = rows[r];
  if (row.size == 0 || row.column[0] != 0) return std::nullopt;
  const auto as_number = [](std::uint64_t id) { return static_cast<double>(id); };
  const auto found = std::ranges::lower_bound(ids, row.value[0], {}, as_number);
  if (found == ids.end() || as_number(*found) != row.value[0]) return std::nullopt;
  return found - ids.begin();
}

std::vector<RowView> as_support_vectors(const Kernel& kernel, const ExampleRows& rows, ExampleList examples,
                                        SparseRows& units) {
  if (kernel.kind != Kernel::Kind::precomputed) return views_of(rows, examples);
  for (const std::size_t e : examples) {
    for (std::size_t r = rows.start[e]; r < rows.start[e + 1]; ++r) {
      units.add(own_kernel_column(rows.rows, r).value_or(0), 1);
      units.end_row();
    }
  }
  return views_of(units);
}

KernelBlock::KernelBlock(const ExampleRows& rows, const Subset& examples, std::size_t columns,
                         const SpaceOptions& options, Cancellation cancellation)
    : rows_(rows),
      examples_(examples),
      columns_(columns),
      kernel_(options.whole_kernel()),
      basis_rows_(options.shared.cache ? *options.shared.rows : rows),
      basis_examples_(options.shared.cache ? all_examples_of(basis_rows_) : examples),
      views_(views_of(basis_rows_, basis_examples_)),
      sources_(as_support_vectors(kernel_, basis_rows_, basis_examples_, unit_rows_)),
      first_row_(rows.start.size()),
      basis_(kernel_, views_, basis_rows_.width()),
      cache_(options.shared.cache ? options.shared.cache
                                  : kernel_cache_for(kernel_, rows.rows, views_.size(), options.cache_bytes)),
      cancellation_(std::move(cancellation)),
      first_batch_row_(rows.start.size()) {
  for (const std::size_t e : examples) {
    first_row_[e] = options.shared.cache ? basis_rows_.start[options.shared.examples[e]] : own_places_.size();
    for (std::size_t r = 0; r < rows.count(e); ++r) own_places_.push_back(first_row_[e] + r);
  }
  diagonal_ = kernel_.diagonal(sources_, views_, basis_rows_.width());
}

Vector KernelBlock::own_part(const double* half) const {
  const std::size_t length = KernelBasis::length_for(own_places_.size());
  Vector part(columns_ * length);
  for (std::size_t c = 0; c < columns_; ++c) {
    for (std::size_t i = 0; i < own_places_.size(); ++i)
      part[c * length + i] = half[c * basis_.length() + own_places_[i]];
  }
  return part;
}

double KernelBlock::inner(const double* a, const double* b) const {
  if (own_places_.size() == views_.size()) return dot(a, b + half(), half());
  // The other rows add only zeros, but would change the order of the sum.
  const Vector coefficients = own_part(a);
  return dot(coefficients.data(), own_part(b + half()).data(), coefficients.size());
}

double KernelBlock::norm_bound(std::size_t example, Entries entries, const double* amounts) const {
  double sum = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    sum += std::abs(amounts[i]) * std::sqrt(std::abs(diagonal_[first_row_[example] + entries[i].row()]));
  }
  return sum;
}

Table KernelBlock::scores_by_column(const double* w, std::size_t example) const {
  if (batch_) return batch_->scores_from(first_batch_row_[example]);
  return ssvm_table{&kept_scores(w)(0, first_row_[example]), basis_.length()};
}

ssvm_table KernelBlock::table(const double* w, std::size_t example, Vector& buffer) const {
  const Table source = scores_by_column(w, example);
  const Table target(ssvm_table{room_for(buffer, rows_.count(example) * padded(columns_)), padded(columns_)});
  for (std::size_t c = 0; c < columns_; ++c) {
    for (std::size_t r = 0; r < rows_.count(example); ++r) target(r, c) = source(c, r);
  }
  return target;
}

void KernelBlock::gather(const double* w, std::size_t example, Entries entries, double* scores) const {
  const Table source = scores_by_column(w, example);
  for (const Entry entry : entries) *scores++ = source(entry.column(), entry.row());
}

void KernelBlock::scatter(double* /*w*/, std::size_t example, Entries entries, const double* amounts) {
  const std::size_t earlier = moves_.size();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto row = static_cast<std::uint32_t>(first_row_[example] + entries[i].row());
    if (amounts[i] != 0) moves_.push_back({row, entries[i].column(), amounts[i]});
  }
  if (!batch_) return;
  if (pivot_) {
    const std::size_t own_end = moves_.size();
    for (std::size_t i = earlier; i < own_end; ++i) {
      const Coefficient move = moves_[i];
      moves_.push_back({static_cast<std::uint32_t>(pivot_->row), move.column,
                        -pivot_->damping * projections_[move.row] * move.value});
    }
  }
  batch_->accumulate(sources_, std::span(moves_).subspan(earlier), *cache_);
}

void KernelBlock::products(std::size_t example, Entries entries, const double* amounts, double* scores,
                           Vector& zeros) const {
  undamped_products(example, entries, amounts, scores, zeros);
  if (!pivot_) return;
  const double* const projections = &projections_[first_row_[example]];
  double* const by_column = room_for(zeros, columns_);
  for (std::size_t i = 0; i < entries.size(); ++i)
    by_column[entries[i].column()] += amounts[i] * projections[entries[i].row()];
  const double factor = pivot_->damping * diagonal_[pivot_->row];
  for (std::size_t i = 0; i < entries.size(); ++i)
    scores[i] -= factor * projections[entries[i].row()] * by_column[entries[i].column()];
  for (const Entry entry : entries) by_column[entry.column()] = 0;
}

void KernelBlock::undamped_products(std::size_t example, Entries entries, const double* amounts, double* scores,
                                    Vector& zeros) const {
  if (entries.front().row() == entries.back().row()) {
    const double own_value = diagonal_[first_row_[example] + entries.front().row()];
    for (std::size_t i = 0; i < entries.size(); ++i) scores[i] = own_value * amounts[i];
    return;
  }
  std::fill_n(scores, entries.size(), 0);
  if (kernel_.needs_products()) {
    add_products_by_column(first_row_[example], entries, amounts, scores, zeros);
  } else {
    add_products_by_tile(first_row_[example], entries, amounts, scores);
  }
}

/// Each entry that has an amount meets only the entries of its own column.
void KernelBlock::add_products_by_column(std::size_t first_row, Entries entries, const double* amounts, double* scores,
                                         Vector& zeros) const {
  thread_local std::vector<std::size_t> met;
  thread_local std::vector<RowView> rows;
  thread_local std::vector<double> norms;
  thread_local std::vector<double> values;
  double* const dense = room_for(zeros, basis_rows_.width());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (amounts[i] == 0) continue;
    met.clear();
    for (std::size_t j = 0; j < entries.size(); ++j) {
      if (entries[j].column() == entries[i].column()) met.push_back(j);
    }
    rows.resize(met.size());
    norms.assign(padded(met.size() + 1), 0);
    values.assign(norms.size(), 0);
    const RowView source = sources_[first_row + entries[i].row()];
    for (std::size_t k = 0; k < source.size; ++k) dense[source.column[k]] = source.value[k];
    for (std::size_t m = 0; m < met.size(); ++m) {
      const std::size_t row = first_row + entries[met[m]].row();
      rows[m] = views_[row];
      norms[m] = basis_.squared_norm_of(row);
      values[m] = simd::dot(rows[m], dense);
    }
    for (std::size_t k = 0; k < source.size; ++k) dense[source.column[k]] = 0;
    const double norm = basis_.squared_norm_of(first_row + entries[i].row());
    double* const out = values.data();
    kernel_.fill(
        {basis_rows_.width(), 1, met.size(), &source, rows.data(), &norm, norms.data(), nullptr, values.size(), &out});
    for (std::size_t m = 0; m < met.size(); ++m) scores[met[m]] += amounts[i] * values[m];
  }
}

/// One call on the kernel serves many rows.
void KernelBlock::add_products_by_tile(std::size_t first_row, Entries entries, const double* amounts,
                                       double* scores) const {
  std::vector<RowView> rows;
  std::vector<RowView> sources;
  Subset row_of(entries.size());  // in `rows`
  Subset source_of(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const RowView row = views_[first_row + entries[i].row()];
    if (i == 0 || entries[i].row() != entries[i - 1].row()) rows.push_back(row);
    row_of[i] = rows.size() - 1;
    if (amounts[i] == 0) continue;
    if (sources.empty() || sources.back().value != row.value || sources.back().size != row.size) sources.push_back(row);
    source_of[i] = sources.size() - 1;
  }
  if (sources.empty()) return;
  const Matrix values = kernel_.values(sources, rows, basis_rows_.width());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (amounts[i] == 0) continue;
    for (std::size_t j = 0; j < entries.size(); ++j) {
      if (entries[j].column() == entries[i].column()) scores[j] += amounts[i] * values(source_of[i], row_of[j]);
    }
  }
}

std::size_t KernelBlock::batch_rows() const {
  const std::size_t share =
      focus_ ? count_of(focus_->places()) / places_per_batch_row : own_places_.size() / rows_per_batch_row;
  return std::max(fewest_batch_rows, share);
}

void KernelBlock::open_batch(const double* w, ExampleList examples) {
  std::vector<std::uint32_t> members;
  for (const std::size_t e : examples) {
    first_batch_row_[e] = members.size();
    for (std::size_t r = 0; r < rows_.count(e); ++r) members.push_back(first_row_[e] + r);
  }
  batch_.emplace(basis_, std::move(members), kept_scores(w), columns_);
  if (focus_) batch_->focus_on(focus_->places());
}

void KernelBlock::flush(double* w) {
  batch_.reset();
  const auto place = [](const Coefficient& move) { return std::pair(move.row, move.column); };
  std::ranges::stable_sort(moves_, {}, place);
  std::vector<Coefficient> net;
  for (const Coefficient& move : moves_) {
    if (net.empty() || place(net.back()) != place(move)) net.push_back({move.row, move.column, 0});
    net.back().value += move.value;
  }
  moves_.clear();
  std::erase_if(net, [](const Coefficient& move) { return move.value == 0; });
  for (const Coefficient& move : net) w[move.column * basis_.length() + move.row] += move.value;
  if (focus_) return focus_->accumulate(sources_, net, kept_scores(w), cancellation_);
  basis_.accumulate(sources_, net, w + half(), cancellation_, {cache_.get()});
  basis_.add_offset(net, w + half());
}

double KernelBlock::damp_common_direction() {
  pivot_ = find_pivot(kernel_, sources_, views_, own_places_, basis_rows_.width());
  if (!pivot_) return 0;
  projections_.resize(basis_.length());
  basis_.values(sources_[pivot_->row], projections_.data());
  scale(1 / diagonal_[pivot_->row], projections_);
  return pivot_->damping;
}

std::vector<double> KernelBlock::along_pivot(const double* w) const {
  std::vector<double> multiples(columns_);
  if (!pivot_) return multiples;
  for (std::size_t c = 0; c < columns_; ++c) multiples[c] = kept_scores(w)(c, pivot_->row) / diagonal_[pivot_->row];
  return multiples;
}

void KernelBlock::add_along_pivot(std::span<const double> multiples, double* w) {
  if (!pivot_) return;
  for (std::uint32_t c = 0; c < columns_; ++c)
    moves_.push_back({static_cast<std::uint32_t>(pivot_->row), c, multiples[c]});
  flush(w);
}

Places KernelBlock::places_of(ExampleList examples, const std::function<Entries(std::size_t)>& entries_of) const {
  Places places(columns_);
  for (const std::size_t e : examples) {
    for (const Entry entry : entries_of(e)) {
      if (entry.block() == SSVM_INPUT) places[entry.column()].push_back(first_row_[e] + entry.row());
    }
  }
  for (std::vector<std::uint32_t>& rows : places) {
    if (pivot_ && std::ranges::count(rows, pivot_->row) == 0) rows.push_back(pivot_->row);
    std::ranges::sort(rows);
  }
  return places;
}

double KernelBlock::share_of_work(const Places& places) const {
  std::vector<bool> moves(sources_.size());
  std::size_t focused = 0;
  for (const std::vector<std::uint32_t>& rows : places) {
    focused += rows.size() * rows.size();
    for (const std::uint32_t row : rows) moves[row] = true;
  }
  const std::size_t whole = std::count(moves.begin(), moves.end(), true) * sources_.size();
  return whole > 0 ? static_cast<double>(focused) / static_cast<double>(whole) : 1;
}

void KernelBlock::focus_on(Places places) { focus_.emplace(basis_, std::move(places)); }

std::vector<Coefficient> KernelBlock::coefficients_of(const double* w) const {
  std::vector<Coefficient> coefficients;
  for (std::uint32_t c = 0; c < columns_; ++c) {
    for (std::uint32_t r = 0; r < sources_.size(); ++r) {
      if (const double beta = w[c * basis_.length() + r]; beta != 0) coefficients.push_back({r, c, beta});
    }
  }
  return coefficients;
}

void KernelBlock::rescore(const Places& places, std::span<double* const> vectors) const {
  const KernelFocus some(basis_, places);
  for (double* const w : vectors) {
    const Table scores = kept_scores(w);
    for (std::size_t c = 0; c < columns_; ++c) {
      for (const std::uint32_t row : places[c]) scores(c, row) = 0;
    }
    some.accumulate(sources_, coefficients_of(w), scores, cancellation_);
  }
}

void KernelBlock::copy_stale_scores(const double* from, double* to) const {
  if (!focus_) return;
  const Table source = kept_scores(from);
  const Table target = kept_scores(to);
  for (std::size_t c = 0; c < columns_; ++c) {
    std::size_t first = 0;
    for (const std::uint32_t row : focus_->places()[c]) {
      std::copy(&source(c, first), &source(c, row), &target(c, first));
      first = row + 1;
    }
    std::copy(source.row(c) + first, source.row(c + 1), target.row(c) + first);
  }
}

double KernelBlock::size_of(const double* w, std::size_t row) const {
  double largest = 0;
  for (std::size_t c = 0; c < columns_; ++c) largest = std::max(largest, std::abs(w[c * basis_.length() + row]));
  return largest;
}

KernelBlock::Support KernelBlock::support_of(const double* w) const {
  Support support;
  for (std::size_t r = 0; r < sources_.size(); ++r) {
    const double size = size_of(w, r);
    support.rows += size > 0 ? 1 : 0;
    support.total_size += size;
  }
  return support;
}

void KernelBlock::prune(double* w, const double* pattern, double largest_dropped) {
  for (std::size_t r = 0; r < sources_.size(); ++r) {
    if (size_of(pattern, r) > 0 || size_of(w, r) > largest_dropped || (pivot_ && r == pivot_->row)) continue;
    for (std::size_t c = 0; c < columns_; ++c) {
      const double dropped = std::exchange(w[c * basis_.length() + r], 0);
      if (pivot_) w[c * basis_.length() + pivot_->row] += projections_[r] * dropped;
    }
  }
  rescore_all(w);
}

const Vector& KernelBlock::fresh_sums(std::vector<Coefficient> coefficients) const {
  std::ranges::stable_sort(coefficients, {}, &Coefficient::row);
  if (!last_sums_.empty() && coefficients == last_summed_) return last_sums_;
  last_sums_ = {};
  Vector sums(half());
  // This is done too seldom for new rows to be worth their memory.
  basis_.accumulate(sources_, coefficients, sums.data(), cancellation_, {cache_.get(), false});
  last_summed_ = std::move(coefficients);
  last_sums_ = std::move(sums);
  return last_sums_;
}

void KernelBlock::rescore_all(double* w) const {
  const std::vector<Coefficient> coefficients = coefficients_of(w);
  std::ranges::copy(fresh_sums(coefficients), w + half());
  basis_.add_offset(coefficients, w + half());
}

Matrix KernelBlock::scores_of(const Weights& weights) const {
  const Subset own_rows = rows_of(rows_, examples_);
  std::vector<std::uint32_t> place_of(rows_.rows.count());
  for (std::size_t i = 0; i < own_rows.size(); ++i) place_of[own_rows[i]] = own_places_[i];
  const ExampleList support = weights.support();
  std::vector<Coefficient> coefficients;
  for (std::size_t j = 0; j < support.size(); ++j) {
    for (std::uint32_t c = 0; c < columns_; ++c) {
      if (weights.input(j, c) != 0) coefficients.push_back({place_of[support[j]], c, weights.input(j, c)});
    }
  }
  const Vector& sums = fresh_sums(std::move(coefficients));
  Matrix scores(rows_.rows.count(), columns_);
  for (const std::size_t r : own_rows) {
    for (std::size_t c = 0; c < columns_; ++c)
      scores(r, c) =
          sums[c * basis_.length() + place_of[r]] + (weights.intercept.rows > 0 ? weights.intercept(0, c) : 0);
  }
  return scores;
}

Matrix KernelBlock::values_among(ExampleList examples) const {
  std::vector<std::uint32_t> members(examples.size());
  std::ranges::transform(examples, members.begin(), [&](std::size_t e) { return first_row_[e]; });
  Matrix values(members.size(), KernelBasis::length_for(members.size()));
  std::vector<std::uint8_t> is_cached(members.size());
  parallel_ranges(members.size(), 32, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      is_cached[i] = basis_.read(*cache_, members[i], members, &values(i, 0)) ? 1 : 0;
  });
  Subset missing;
  std::vector<RowView> sources;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (is_cached[i] != 0) continue;
    missing.push_back(i);
    sources.push_back(sources_[members[i]]);
  }
  if (missing.empty()) return values;
  Matrix computed = KernelBasis(basis_, members).values(sources);
  for (std::size_t k = 0; k < missing.size(); ++k)
    std::copy_n(&computed(k, 0), computed.columns, &values(missing[k], 0));
  return values;
}

void KernelBlock::import_from(const Matrix& matrix, const Weights& /*weights*/, ExampleList examples, double* w) {
  for (const std::size_t e : examples) {
    for (std::size_t r = 0; r < rows_.count(e); ++r) {
      for (std::uint32_t c = 0; c < columns_; ++c) {
        if (const double beta = matrix(rows_.start[e] + r, c); beta != 0)
          moves_.push_back({static_cast<std::uint32_t>(first_row_[e] + r), c, beta});
      }
    }
  }
  flush(w);
}

Matrix KernelBlock::export_to(const double* w, Weights& weights) const {
  Expansion& expansion = weights.expansion.emplace();
  expansion.kernel = kernel_;
  expansion.kernel.offset = 0;
  expansion.support_vectors.width = rows_.width();
  SparseRows units;
  const std::vector<RowView> candidates = as_support_vectors(kernel_, rows_, examples_, units);
  Subset support;  // in the basis
  std::size_t next = 0;
  for (const std::size_t e : examples_) {
    for (std::size_t row = rows_.start[e]; row < rows_.start[e + 1]; ++row, ++next) {
      if (size_of(w, own_places_[next]) == 0) continue;
      support.push_back(own_places_[next]);
      expansion.support_vectors.append(candidates[next]);
      expansion.training_rows.push_back(row);
    }
  }

  const Table beta(ssvm_table{const_cast<double*>(w), basis_.length()});
  Matrix coefficients(support.size(), columns_);
  if (kernel_.offset != 0) weights.intercept = Matrix(1, columns_);
  for (std::size_t j = 0; j < support.size(); ++j) {
    for (std::size_t c = 0; c < columns_; ++c) {
      coefficients(j, c) = beta(c, support[j]);
      if (kernel_.offset != 0) weights.intercept(0, c) += kernel_.offset * beta(c, support[j]);
    }
  }
  return coefficients;
}

}  // namespace ssvm
