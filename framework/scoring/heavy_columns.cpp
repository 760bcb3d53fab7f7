#include "scoring/heavy_columns.hpp"

#include <Eigen/SVD>
#include <numeric>

#include "scoring/gram_sum.hpp"
#include "scoring/simd.hpp"

namespace ssvm {
namespace {

constexpr std::size_t most_heavy_columns = 128;
/// A column is heavy if its mean square is so many times those of all lighter ones together.
constexpr double outweighing = 1.25;
/// It is scaled to this share of theirs.
constexpr double share_of_light = 0.2;

struct Division {
  Subset heavy;
  double light_mean_square = 0;
};

/// The light columns count as no less than the margin's own scale, 1.
Division divide_columns(const Rows& rows, Intercept intercept) {
  std::vector<double> squares(rows.width());
  for (std::size_t r = 0; r < rows.count(); ++r) {
    const RowView row = rows[r];
    for (std::size_t k = 0; k < row.size; ++k) squares[row.column[k]] += row.value[k] * row.value[k];
  }
  const auto count = static_cast<double>(rows.count());
  // Scaled columns are dense, and must not make the rows many times as long.
  const std::size_t affordable = 2 * (rows.values().size() / std::max<std::size_t>(rows.count(), 1)) + SSVM_LANES;
  Subset order(squares.size());
  std::iota(order.begin(), order.end(), 0);
  std::size_t heavy = std::min({order.size(), most_heavy_columns, affordable});
  std::ranges::partial_sort(order, order.begin() + std::ptrdiff_t(heavy), std::greater(),
                            [&](std::size_t j) { return squares[j]; });
  double light = intercept == Intercept::none ? 0 : count;
  for (const std::size_t j : std::span(order).subspan(heavy)) light += squares[j];
  for (; heavy > 0 && !(squares[order[heavy - 1]] > outweighing * std::max(light, count)); --heavy)
    light += squares[order[heavy - 1]];
  if (heavy == 0 || !std::isfinite(squares[order.front()])) return {};
  order.resize(heavy);
  std::ranges::sort(order);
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

std::optional<HeavyColumns> HeavyColumns::of(const Rows& rows, Intercept intercept) {
  auto [heavy, light_mean_square] = divide_columns(rows, intercept);
  if (heavy.empty()) return std::nullopt;
  HeavyColumns columns;
  columns.intercept_ = intercept;
  columns.width_ = rows.width();
  for (std::size_t j = 0; j < rows.width(); ++j) {
    if (!std::ranges::binary_search(heavy, j)) columns.light_.push_back(j);
  }
  if (intercept == Intercept::regularized) heavy.push_back(rows.width());
  columns.heavy_ = std::move(heavy);
  columns.places_.resize(rows.width() + 1);
  std::uint32_t place = 0;
  for (const Subset* part : {&columns.light_, &columns.heavy_}) {
    for (const std::size_t j : *part) columns.places_[j] = place++;
  }
  columns.choose_directions(rows, share_of_light * light_mean_square);
  columns.transform(rows);
  return columns;
}

void HeavyColumns::read_heavy_part(RowView row, std::span<double> part) const {
  std::ranges::transform(means_, part.begin(), std::negate());
  for (std::size_t k = 0; k < row.size; ++k) {
    const std::size_t place = places_[row.column[k]];
    if (place >= light_.size()) part[place - light_.size()] += row.value[k];
  }
  if (intercept_ == Intercept::regularized) part.back() = 1;
}

/// The principal axes of the heavy columns. Jacobi's method finds the short ones accurately beside very long ones.
void HeavyColumns::choose_directions(const Rows& rows, double mean_square) {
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
  const auto entry = [&](Eigen::Index i, Eigen::Index j) { return lower(std::max(i, j), std::min(i, j)); };
  const Eigen::MatrixXd moments = Eigen::MatrixXd::NullaryExpr(Eigen::Index(count), Eigen::Index(count), entry);
  const Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::NoQRPreconditioner> axes(moments, Eigen::ComputeFullU);
  directions_ = Matrix(count, count);
  for (Eigen::Index k = 0; k < moments.rows(); ++k) {
    std::ranges::copy(std::span(axes.matrixU().col(k).data(), count), &directions_(k, 0));
    scales_.push_back(std::sqrt(mean_square / std::max(axes.singularValues()[k], mean_square)));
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
      if (places_[row.column[k]] < light_.size()) result.add(places_[row.column[k]], row.value[k]);
    }
    read_heavy_part(row, part);
    for (std::size_t k = 0; k < part.size(); ++k)
      result.add(light_.size() + k, scales_[k] * simd::dot(&directions_(k, 0), part.data(), part.size()));
    result.end_row();
  }
  rows_ = Rows(std::move(result), consecutive_ids(light_.size() + heavy_.size(), 0));
}

Vector HeavyColumns::to_scaled(std::span<const double> plain, std::size_t stride) const {
  Vector scaled(plain.size());
  const auto add = [&](double factor, std::size_t from, std::size_t to) {
    simd::axpby(factor, &plain[from * stride], 1, &scaled[to * stride], stride);
  };
  for (std::size_t j = 0; j < light_.size(); ++j) add(1, light_[j], j);
  if (intercept_ == Intercept::free) add(1, width_, width_);
  for (std::size_t j = 0; j < heavy_.size(); ++j) {
    for (std::size_t k = 0; k < heavy_.size(); ++k) add(directions_(k, j) / scales_[k], heavy_[j], light_.size() + k);
    if (intercept_ == Intercept::free) add(means_[j], heavy_[j], width_);
  }
  return scaled;
}

Vector HeavyColumns::to_plain(std::span<const double> scaled, std::size_t stride) const {
  Vector plain(scaled.size());
  const auto add = [&](double factor, const double* from, std::size_t to) {
    simd::axpby(factor, from, 1, &plain[to * stride], stride);
  };
  for (std::size_t j = 0; j < light_.size(); ++j) add(1, &scaled[j * stride], light_[j]);
  if (intercept_ == Intercept::free) add(1, &scaled[width_ * stride], width_);
  for (std::size_t j = 0; j < heavy_.size(); ++j) {
    for (std::size_t k = 0; k < heavy_.size(); ++k)
      add(directions_(k, j) * scales_[k], &scaled[(light_.size() + k) * stride], heavy_[j]);
    if (intercept_ == Intercept::free) add(-means_[j], &plain[heavy_[j] * stride], width_);
  }
  return plain;
}

}  // namespace ssvm
