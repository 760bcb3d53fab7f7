#include "scoring/heavy_columns.hpp"

#include <Eigen/SVD>
#include <numeric>

#include "scoring/gram_sum.hpp"
#include "scoring/simd.hpp"

namespace ssvm {
namespace {

constexpr std::size_t most_heavy_columns = 1024;
constexpr std::size_t most_rotated_columns = 128;
/// A column is heavy if its mean square is so many times those of all lighter ones together.
constexpr double outweighing = 1.25;
/// It is scaled to this share of theirs.
constexpr double share_of_light = 0.2;

struct Division {
  Subset heavy;  // the fullest first
  double light_mean_square = 0;
};

/// Rotated columns are dense, and must not make the rows many times as long.
std::size_t most_rotated(const Rows& rows) {
  return std::min(most_rotated_columns,
                  2 * (rows.values().size() / std::max<std::size_t>(rows.count(), 1)) + SSVM_LANES);
}

/// The light columns count as no less than the margin's own scale, 1.
Division divide_columns(const Rows& rows, Intercept intercept) {
  std::vector<double> squares(rows.width());
  Subset entries(rows.width());
  for (std::size_t r = 0; r < rows.count(); ++r) {
    const RowView row = rows[r];
    for (std::size_t k = 0; k < row.size; ++k) {
      squares[row.column[k]] += row.value[k] * row.value[k];
      ++entries[row.column[k]];
    }
  }
  const auto count = static_cast<double>(rows.count());
  Subset order(squares.size());
  std::iota(order.begin(), order.end(), 0);
  const std::size_t most = std::min(order.size(), most_heavy_columns);
  std::ranges::partial_sort(order, order.begin() + std::ptrdiff_t(most), std::greater(),
                            [&](std::size_t j) { return squares[j]; });
  // More columns than can be rotated are heavy only if most of the entries remain.
  std::size_t heavy = 0;
  for (std::size_t taken = 0; heavy < most; ++heavy) {
    taken += entries[order[heavy]];
    if (heavy >= most_rotated(rows) && 2 * taken > rows.values().size()) break;
  }
  double light = intercept == Intercept::none ? 0 : count;
  for (const std::size_t j : std::span(order).subspan(heavy)) light += squares[j];
  for (; heavy > 0 && !(squares[order[heavy - 1]] > outweighing * std::max(light, count)); --heavy)
    light += squares[order[heavy - 1]];
  if (heavy == 0 || !std::isfinite(squares[order.front()])) return {};
  order.resize(heavy);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t j) { return entries[j]; });
  return {std::move(order), std::max(light / count, 1.0)};
}

}  // namespace

double correction_of_norm(const ScaledWeights& scaled, const Vector& w) {
  double sum = 0;
  for (const auto& [place, penalty] : scaled) sum += (penalty - 1) * w[place] * w[place];
  return sum;
}

double correction_of_dual_norm(const ScaledWeights& scaled, const Vector& v) {
  double sum = 0;
  for (const auto& [place, penalty] : scaled) sum += (1 / penalty - 1) * v[place] * v[place];
  return sum;
}

bool HeavyColumns::exist(const Rows& rows, Intercept intercept) {
  return !divide_columns(rows, intercept).heavy.empty();
}

std::optional<HeavyColumns> HeavyColumns::of(const Rows& rows, Intercept intercept, Axes axes) {
  auto [heavy, light_mean_square] = divide_columns(rows, intercept);
  if (heavy.empty()) return std::nullopt;
  HeavyColumns columns;
  columns.intercept_ = intercept;
  columns.width_ = rows.width();
  Subset sparse(heavy.begin() + std::ptrdiff_t(std::min(heavy.size(), most_rotated(rows))), heavy.end());
  heavy.resize(heavy.size() - sparse.size());
  std::ranges::sort(heavy);
  std::ranges::sort(sparse);
  for (std::size_t j = 0; j < rows.width(); ++j) {
    if (!std::ranges::binary_search(heavy, j) && !std::ranges::binary_search(sparse, j)) columns.unmixed_.push_back(j);
  }
  columns.light_count_ = columns.unmixed_.size();
  columns.unmixed_.insert(columns.unmixed_.end(), sparse.begin(), sparse.end());
  if (intercept == Intercept::regularized) heavy.push_back(rows.width());
  columns.heavy_ = std::move(heavy);
  columns.places_.resize(rows.width() + 1);
  std::uint32_t place = 0;
  for (const Subset* part : {&columns.unmixed_, &columns.heavy_}) {
    for (const std::size_t j : *part) columns.places_[j] = place++;
  }
  columns.choose_scales_of_sparse(rows, share_of_light * light_mean_square);
  columns.choose_directions(rows, share_of_light * light_mean_square, axes);
  columns.transform(rows);
  return columns;
}

void HeavyColumns::read_heavy_part(RowView row, std::span<double> part) const {
  std::ranges::transform(means_, part.begin(), std::negate());
  for (std::size_t k = 0; k < row.size; ++k) {
    const std::size_t place = places_[row.column[k]];
    if (place >= unmixed_.size()) part[place - unmixed_.size()] += row.value[k];
  }
  if (intercept_ == Intercept::regularized) part.back() = 1;
}

/// It is the entries that are not 0 that must come down to the light columns' size.
void HeavyColumns::choose_scales_of_sparse(const Rows& rows, double mean_square) {
  std::vector<double> squares(unmixed_.size() - light_count_);
  std::vector<double> entries(squares.size());
  for (std::size_t r = 0; r < rows.count() && !squares.empty(); ++r) {
    const RowView row = rows[r];
    for (std::size_t k = 0; k < row.size; ++k) {
      const std::size_t place = places_[row.column[k]];
      if (place < light_count_ || place >= unmixed_.size()) continue;
      squares[place - light_count_] += row.value[k] * row.value[k];
      ++entries[place - light_count_];
    }
  }
  for (std::size_t k = 0; k < squares.size(); ++k)
    scales_.push_back(std::sqrt(std::min(mean_square * entries[k] / squares[k], 1.0)));
}

/// The principal axes of the heavy columns. Jacobi's method finds the short ones accurately beside very long ones.
void HeavyColumns::choose_directions(const Rows& rows, double mean_square, Axes kind) {
  const std::size_t count = heavy_.size();
  const double share = 1 / static_cast<double>(rows.count());
  std::vector<double> part(count);
  means_.assign(count, 0);
  if (intercept_ == Intercept::free) {
    std::vector<double> means(count);
    for (std::size_t r = 0; r < rows.count(); ++r) {
      read_heavy_part(rows[r], part);
      simd::axpby(share, part.data(), 1, means.data(), count);
    }
    means_ = std::move(means);
  }
  GramSum sum(count);
  for (std::size_t r = 0; r < rows.count(); ++r) {
    read_heavy_part(rows[r], part);
    sum.add(share, part.data(), 1);
  }
  const Matrix lower = sum.take();
  const auto add_scale = [&](double own) { scales_.push_back(std::sqrt(mean_square / std::max(own, mean_square))); };
  directions_ = Matrix(count, count);
  if (kind == Axes::kept) {
    for (std::size_t k = 0; k < count; ++k) {
      directions_(k, k) = 1;
      add_scale(lower(k, k));
    }
    return;
  }
  const auto entry = [&](Eigen::Index i, Eigen::Index j) { return lower(std::max(i, j), std::min(i, j)); };
  const Eigen::MatrixXd moments = Eigen::MatrixXd::NullaryExpr(Eigen::Index(count), Eigen::Index(count), entry);
  const Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::NoQRPreconditioner> axes(moments, Eigen::ComputeFullU);
  for (Eigen::Index k = 0; k < moments.rows(); ++k) {
    std::ranges::copy(std::span(axes.matrixU().col(k).data(), count), &directions_(k, 0));
    add_scale(axes.singularValues()[k]);
  }
}

void HeavyColumns::transform(const Rows& rows) {
  SparseRows result;
  result.column.reserve(rows.values().size() + rows.count());
  result.value.reserve(result.column.capacity());
  std::vector<double> part(heavy_.size());
  for (std::size_t r = 0; r < rows.count(); ++r) {
    const RowView row = rows[r];
    for (std::size_t k = 0; k < row.size; ++k) {
      if (places_[row.column[k]] < light_count_) result.add(places_[row.column[k]], row.value[k]);
    }
    for (std::size_t k = 0; k < row.size; ++k) {
      const std::size_t place = places_[row.column[k]];
      if (place >= light_count_ && place < unmixed_.size()) result.add(place, scale_at(place) * row.value[k]);
    }
    read_heavy_part(row, part);
    for (std::size_t k = 0; k < part.size(); ++k)
      result.add(unmixed_.size() + k,
                 scale_at(unmixed_.size() + k) * simd::dot(&directions_(k, 0), part.data(), part.size()));
    result.end_row();
  }
  rows_ = Rows(std::move(result), consecutive_ids(unmixed_.size() + heavy_.size(), 0));
}

std::vector<double> HeavyColumns::in_new_order(std::span<const double> sizes) const {
  std::vector<double> ordered(sizes.size());
  for (std::size_t j = 0; j < unmixed_.size(); ++j) ordered[j] = scale_at(j) * sizes[unmixed_[j]];
  for (std::size_t k = 0; k < heavy_.size(); ++k)
    ordered[unmixed_.size() + k] = scale_at(unmixed_.size() + k) * sizes[heavy_[k]];
  return ordered;
}

Vector HeavyColumns::to_scaled(std::span<const double> plain, std::size_t stride) const {
  Vector scaled(plain.size());
  const auto add = [&](double factor, std::size_t from, std::size_t to) {
    simd::axpby(factor, &plain[from * stride], 1, &scaled[to * stride], stride);
  };
  for (std::size_t j = 0; j < unmixed_.size(); ++j) add(1 / scale_at(j), unmixed_[j], j);
  if (intercept_ == Intercept::free) add(1, width_, width_);
  for (std::size_t j = 0; j < heavy_.size(); ++j) {
    for (std::size_t k = 0; k < heavy_.size(); ++k)
      add(directions_(k, j) / scale_at(unmixed_.size() + k), heavy_[j], unmixed_.size() + k);
    if (intercept_ == Intercept::free) add(means_[j], heavy_[j], width_);
  }
  return scaled;
}

Vector HeavyColumns::to_plain(std::span<const double> scaled, std::size_t stride) const {
  Vector plain(scaled.size());
  const auto add = [&](double factor, const double* from, std::size_t to) {
    simd::axpby(factor, from, 1, &plain[to * stride], stride);
  };
  for (std::size_t j = 0; j < unmixed_.size(); ++j) add(scale_at(j), &scaled[j * stride], unmixed_[j]);
  if (intercept_ == Intercept::free) add(1, &scaled[width_ * stride], width_);
  for (std::size_t j = 0; j < heavy_.size(); ++j) {
    for (std::size_t k = 0; k < heavy_.size(); ++k)
      add(directions_(k, j) * scale_at(unmixed_.size() + k), &scaled[(unmixed_.size() + k) * stride], heavy_[j]);
    if (intercept_ == Intercept::free) add(-means_[j], &plain[heavy_[j] * stride], width_);
  }
  return plain;
}

}  // namespace ssvm
