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
    if (value != 0) nonzero += times;
    const double step = value - mean;
    mean += step * (times / count);
    squares += times * step * (value - mean);
    least = std::min(least, value);
    most = std::max(most, value);
  }

  /// With the missing values at the mean.
  double variance() const { return squares / (count + missing); }

  double count = 0, nonzero = 0, missing = 0, mean = 0, squares = 0;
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
    if (weight == 0) continue;
    for (std::size_t r = row_start[e]; r < row_start[e + 1]; ++r) {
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

/// The first column with one of the ids, and the end of them.
std::pair<std::size_t, std::size_t> columns_of(IdRange ids, const Rows& rows) {
  const auto place = [&](std::uint64_t id) { return std::ranges::lower_bound(rows.ids(), id) - rows.ids().begin(); };
  return {place(ids.first), place(ids.second)};
}

/// Weights the counts in the row that is being built, and gives each run of them unit length.
void normalise_last_row(const Scaling& scaling, SparseRows& rows) {
  const auto columns = std::span(rows.column).subspan(rows.start.back());
  const auto values = std::span(rows.value).subspan(rows.start.back());
  for (std::size_t run = 0; run < scaling.unit_runs.size(); run += 2) {
    const std::size_t first = std::ranges::lower_bound(columns, scaling.unit_runs[run]) - columns.begin();
    const std::size_t end = std::ranges::lower_bound(columns, scaling.unit_runs[run + 1]) - columns.begin();
    double squares = 0;
    for (std::size_t k = first; k < end; ++k) {
      if (scaling.is_sublinear) values[k] = 1 + std::log(values[k]);
      values[k] *= scaling.idf[columns[k]];
      squares += values[k] * values[k];
    }
    for (std::size_t k = first; k < end; ++k) values[k] /= std::sqrt(squares);
  }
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

double variance_of_entries(const Rows& rows) {
  Moments entries;
  for (const double value : rows.values()) entries.add(value, 1);
  entries.add(0, static_cast<double>(rows.count() * rows.width() - rows.values().size()));
  return entries.variance();
}

Scaling Scaling::fit(Scale scale, const Rows& rows, const Starts& row_start, const Subset& examples,
                     std::span<const double> weights, const FeatureGroups& groups) {
  Scaling scaling;
  const bool standard = scale == Scale::standard;
  const std::vector<Moments> features = moments_of(rows, row_start, examples, weights);
  for (const Moments& feature : features) {
    const double spread = standard ? std::sqrt(feature.variance()) : feature.most - feature.least;
    const bool varies = feature.most > feature.least;
    scaling.shift.push_back(scale == Scale::none ? 0 : standard || !varies ? feature.mean : feature.least);
    scaling.factor.push_back(scale == Scale::none ? 1 : varies ? 1 / spread : 0);
    scaling.mean.push_back(feature.mean);
  }
  const auto keep_as_they_are = [&](IdRange ids) {
    const auto [first, end] = columns_of(ids, rows);
    std::fill(scaling.shift.data() + first, scaling.shift.data() + end, 0);
    std::fill(scaling.factor.data() + first, scaling.factor.data() + end, 1);
  };
  std::ranges::for_each(groups.one_hot, keep_as_they_are);
  for (const IdRange& ids : groups.counts) {
    keep_as_they_are(ids);
    const auto [first, end] = columns_of(ids, rows);
    // A count is never missing, and zeros take no room in a file.
    std::fill(scaling.mean.data() + first, scaling.mean.data() + end, 0);
    scaling.unit_runs.insert(scaling.unit_runs.end(), {first, end});
  }
  if (!groups.counts.empty()) scaling.idf.assign(rows.width(), 1);
  for (const IdRange& ids : groups.words) {
    const auto [first, end] = columns_of(ids, rows);
    for (std::size_t j = first; j < end; ++j)
      scaling.idf[j] = 1 + std::log((1 + features[j].count) / (1 + features[j].nonzero));
  }
  return scaling;
}

bool Scaling::keeps_values() const {
  return unit_runs.empty() && std::ranges::count(shift, 0) == std::ssize(shift) &&
         std::ranges::count(factor, 1) == std::ssize(factor);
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
    normalise_last_row(*this, result);
    result.end_row();
  }
  return {std::move(result), rows.ids()};
}

}  // namespace ssvm
