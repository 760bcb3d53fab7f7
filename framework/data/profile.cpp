#include "data/profile.hpp"

#include <numeric>

namespace ssvm {
namespace {

constexpr std::size_t commonest_features = 32;

double isolation_of(const Dataset& data) {
  std::vector<std::size_t> first_user(data.rows.width(), SIZE_MAX);
  std::vector<std::uint32_t> has_company(data.size());
  for (std::size_t e = 0; e < data.size(); ++e) {
    for (std::size_t line = data.example_start[e]; line < data.example_start[e + 1]; ++line) {
      const RowView row = data.rows[line];
      for (const std::uint32_t column : std::span(row.column, row.size)) {
        std::size_t& first = first_user[column];
        first = std::min(first, e);
        if (first == e) continue;
        has_company[first] = 1;
        has_company[e] = 1;
      }
    }
  }
  return static_cast<double>(std::ranges::count(has_company, 0) + 1) / static_cast<double>(data.size() + 2);
}

}  // namespace

FeatureShares::FeatureShares(const Rows& rows) : rows_(rows), shares_(rows.width()) {
  for (std::size_t r = 0; r < rows.count(); ++r) {
    const RowView row = rows[r];
    for (std::size_t k = 0; k < row.size; ++k) shares_[row.column[k]] += row.value[k] != 0 ? 1 : 0;
  }
  for (double& share : shares_) share /= static_cast<double>(rows.count());
}

double FeatureShares::of(std::uint64_t id) const {
  const auto found = std::ranges::lower_bound(rows_.ids(), id);
  return found != rows_.ids().end() && *found == id ? shares_[found - rows_.ids().begin()] : 0;
}

Profile Profile::of(const Dataset& train) {
  Profile profile{.lines = train.lines(), .fields = train.field_facts};
  const std::size_t width = train.rows.width();
  if (width == 0) return profile;
  profile.isolation = isolation_of(train);
  const FeatureShares shares(train.rows);
  Subset columns(width);
  std::iota(columns.begin(), columns.end(), 0);
  const auto kept = static_cast<std::ptrdiff_t>(std::min(width, commonest_features));
  const auto rarity = [&](std::size_t column) { return std::pair(-shares.by_column()[column], column); };
  std::ranges::partial_sort(columns, columns.begin() + kept, {}, rarity);
  columns.resize(kept);
  columns.insert(columns.end(), {0, width - 1});
  for (const std::size_t column : columns) {
    const std::uint64_t id = train.rows.ids()[column];
    for (const std::uint64_t near : {id - 1, id, id + 1}) profile.shares[near] = shares.of(near);
  }
  return profile;
}

}  // namespace ssvm
