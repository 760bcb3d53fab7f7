#include "data/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "data/limits.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

/// Welford's running moments.
struct Moments {
  void add(double value, double times) {
    missing += std::isnan(value) ? times : 0;
    if (times <= 0 || std::isnan(value)) return;
    count += times;
    const double step = value - mean;
    mean += step * (times / count);
    squares += times * step * (value - mean);
    least = std::min(least, value);
    most = std::max(most, value);
  }

  /// With the missing values at the mean.
  double variance() const { return squares / (count + missing); }

  double count = 0, missing = 0, mean = 0, squares = 0;
  double least = HUGE_VAL, most = -HUGE_VAL;
};

std::vector<Moments> moments_of(const Rows& rows, const Starts& row_start, const Subset& examples,
                                std::span<const double> weights) {
  std::vector<Moments> features(rows.width());
  std::vector<std::size_t> entries(rows.width());
  std::size_t row_count = 0;
  double total_weight = 0;
  for (const std::size_t e : examples) {
    const double weight = weights.empty() ? 1 : weights[e];
    for (std::size_t r = row_start[e]; weight > 0 && r < row_start[e + 1]; ++r) {
      ++row_count;
      total_weight += weight;
      const RowView row = rows[r];
      for (std::size_t k = 0; k < row.size; ++k) {
        features[row.column[k]].add(row.value[k], weight);
        ++entries[row.column[k]];
      }
    }
  }
  for (std::size_t j = 0; j < features.size(); ++j) {
    if (entries[j] < row_count) features[j].add(0, total_weight - features[j].count - features[j].missing);
  }
  return features;
}

}  // namespace

bool has_missing_values(const Rows& rows) {
  return std::ranges::any_of(rows.values(), [](double value) { return std::isnan(value); });
}

double total_variance(const Rows& rows, const Starts& row_start, const Subset& examples,
                      std::span<const double> weights) {
  double total = 0;
  for (const Moments& feature : moments_of(rows, row_start, examples, weights)) total += feature.variance();
  return total;
}

Scaling Scaling::fit(Scale scale, const Rows& rows, const Starts& row_start, const Subset& examples,
                     std::span<const double> weights, std::span<const IdRange> unscaled) {
  Scaling scaling;
  const bool standard = scale == Scale::standard;
  for (const Moments& feature : moments_of(rows, row_start, examples, weights)) {
    const double spread = standard ? std::sqrt(feature.variance()) : feature.most - feature.least;
    const bool varies = feature.most > feature.least;
    scaling.shift.push_back(scale == Scale::none ? 0 : standard || !varies ? feature.mean : feature.least);
    scaling.factor.push_back(scale == Scale::none ? 1 : varies ? 1 / spread : 0);
    scaling.mean.push_back(feature.mean);
  }
  for (const auto& [first, end] : unscaled) {
    const std::vector<std::uint64_t>& ids = rows.ids();
    for (auto id = std::ranges::lower_bound(ids, first); id != ids.end() && *id < end; ++id) {
      scaling.shift[id - ids.begin()] = 0;
      scaling.factor[id - ids.begin()] = 1;
    }
  }
  return scaling;
}

bool Scaling::keeps_values() const {
  return std::ranges::count(shift, 0) == std::ssize(shift) && std::ranges::count(factor, 1) == std::ssize(factor);
}

Rows Scaling::apply(const Rows& rows) const {
  std::vector<std::uint32_t> shifted;
  for (std::uint32_t column = 0; column < shift.size(); ++column) {
    if (shift[column] != 0) shifted.push_back(column);
  }
  if (keeps_values() && !has_missing_values(rows)) return rows;
  if (empty()) refuse("a value is missing, and the model has kept no means to fill it with");
  if (shifted.size() * rows.count() > limits::dense_entries / 4) {
    refuse("scaling would fill {} sparse features in all {} rows; use no scaling, or minmax on values from 0 up",
           shifted.size(), rows.count());
  }
  SparseRows result;
  const auto add = [&](std::uint32_t column, double value) {
    result.add(column, ((std::isnan(value) ? mean[column] : value) - shift[column]) * factor[column]);
  };
  for (std::size_t r = 0; r < rows.count(); ++r) {
    const RowView row = rows[r];
    auto next = shifted.begin();
    for (std::size_t k = 0; k < row.size; ++k) {
      for (; next != shifted.end() && *next <= row.column[k]; ++next) {
        if (*next < row.column[k]) add(*next, 0);
      }
      add(row.column[k], row.value[k]);
    }
    for (; next != shifted.end(); ++next) add(*next, 0);
    result.end_row();
  }
  return {std::move(result), rows.ids()};
}

}  // namespace ssvm
