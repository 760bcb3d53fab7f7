#include "data/rare_features.hpp"

#include "support/error.hpp"

namespace ssvm {

Dataset without_rare_features(Dataset data, std::size_t min_count) {
  const Rows& rows = data.rows;
  std::vector<std::size_t> counts(rows.width());
  for (std::size_t r = 0; r < rows.count(); ++r) {
    const RowView row = rows[r];
    for (std::size_t k = 0; k < row.size; ++k) counts[row.column[k]] += row.value[k] != 0 ? 1 : 0;
  }
  const auto may_be_rare = [&](std::uint64_t id) {
    const auto has_it = [&](IdRange range) { return range.first <= id && id < range.second; };
    return !data.is_table || std::ranges::any_of(data.feature_groups.counts, has_it);
  };
  std::vector<std::uint64_t> ids;
  for (std::size_t j = 0; j < counts.size(); ++j) {
    if (counts[j] >= min_count || !may_be_rare(rows.ids()[j])) ids.push_back(rows.ids()[j]);
  }
  if (ids.size() == rows.width()) return data;
  if (ids.empty()) refuse("{}: no feature is in {} lines, so data.min_count would leave none", data.source, min_count);
  const Rows aligned = rows.aligned_to(ids);
  SparseRows kept;
  for (std::size_t r = 0; r < aligned.count(); ++r) kept.append(aligned[r]);
  data.rows = Rows(std::move(kept), std::move(ids));
  return data;
}

}  // namespace ssvm
