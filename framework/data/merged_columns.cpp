#include "data/merged_columns.hpp"

#include <algorithm>
#include <cmath>

namespace ssvm {
namespace {

constexpr double least_saving = 0.2;

/// Partition refinement: all columns start in one group, and each row splits off those that it has.
struct EqualColumns {
  struct Group {
    std::uint32_t size = 0;
    // Where its members go that have this value in this row.
    std::uint32_t offshoot = 0;
    std::size_t row = SIZE_MAX;
    double value = 0;
  };

  explicit EqualColumns(const Rows& rows) : group_of(rows.width()), groups{{static_cast<std::uint32_t>(rows.width())}} {
    for (std::size_t r = 0; r < rows.count(); ++r) {
      const RowView row = rows[r];
      for (std::size_t k = 0; k < row.size; ++k) split_off(row.column[k], r, row.value[k]);
    }
  }

  void split_off(std::uint32_t column, std::size_t row, double value) {
    const std::uint32_t old = group_of[column];
    if (groups[old].row != row || groups[old].value != value) {
      if (groups[old].size == 1) return;
      const std::uint32_t offshoot = new_group();
      groups[old] = {groups[old].size, offshoot, row, value};
    }
    group_of[column] = groups[old].offshoot;
    ++groups[group_of[column]].size;
    --groups[old].size;
    if (groups[old].size == 0) spent.push_back(old);
  }

  std::uint32_t new_group() {
    if (spent.empty()) {
      groups.emplace_back();
      return groups.size() - 1;
    }
    const std::uint32_t group = spent.back();
    spent.pop_back();
    groups[group] = {};
    return group;
  }

  std::size_t count() const { return groups.size() - spent.size(); }

  std::vector<std::uint32_t> group_of;
  std::vector<Group> groups;
  std::vector<std::uint32_t> spent;  // groups with no member
};

}  // namespace

std::optional<MergedColumns> MergedColumns::of(const Rows& rows) {
  const EqualColumns equal(rows);
  if (static_cast<double>(equal.count()) > (1 - least_saving) * static_cast<double>(rows.width())) return std::nullopt;

  constexpr std::uint32_t unplaced = UINT32_MAX;
  std::vector<std::uint32_t> place_of_group(equal.groups.size(), unplaced);
  std::vector<std::uint32_t> speakers;  // the one old column that stands for each new one
  const auto place = [&](std::uint32_t column) {
    std::uint32_t& known = place_of_group[equal.group_of[column]];
    if (known != unplaced) return;
    known = speakers.size();
    speakers.push_back(column);
  };
  for (std::size_t r = 0; r < rows.count(); ++r) std::for_each_n(rows[r].column, rows[r].size, place);
  MergedColumns merged;
  for (std::uint32_t column = 0; column < rows.width(); ++column) {
    place(column);
    merged.target.push_back(place_of_group[equal.group_of[column]]);
    merged.share.push_back(1 / std::sqrt(equal.groups[equal.group_of[column]].size));
  }

  SparseRows result;
  result.column.reserve(rows.values().size());
  result.value.reserve(rows.values().size());
  std::vector<Feature> features;
  for (std::size_t r = 0; r < rows.count(); ++r) {
    const RowView row = rows[r];
    features.clear();
    for (std::size_t k = 0; k < row.size; ++k) {
      const std::uint32_t old = row.column[k];
      if (speakers[merged.target[old]] == old)
        features.push_back({merged.target[old], row.value[k] / merged.share[old]});
    }
    std::ranges::sort(features, {}, &Feature::id);
    for (const auto& [column, value] : features) result.add(column, value);
    result.end_row();
  }
  merged.rows = Rows(std::move(result), consecutive_ids(speakers.size(), 0));
  return merged;
}

}  // namespace ssvm
