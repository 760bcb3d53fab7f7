#include "readers/label_twins.hpp"

#include <cmath>
#include <set>

#include "readers/table_features.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// So many rows must repeat an earlier row's label, and some of them another than the commonest. Fewer may agree by
/// chance.
constexpr std::size_t fewest_repeats = 12;
constexpr std::size_t fewest_other_repeats = 4;
constexpr double suspect_correlation = 0.95;

double entry_of(RowView row, std::size_t feature) {
  const auto* const found = std::lower_bound(row.column, row.column + row.size, feature);
  return found != row.column + row.size && *found == feature ? row.value[found - row.column] : 0;
}

/// The features that each label's rows agree on.
class Agreement {
 public:
  explicit Agreement(const Dataset& data) : rows_(data.rows), varies_(rows_.width()) {
    std::size_t steady = rows_.width();
    const auto compare = [&](RowView one, RowView other) {
      for (std::size_t k = 0; k < one.size; ++k) {
        if (varies_[one.column[k]] || one.value[k] == entry_of(other, one.column[k])) continue;
        varies_[one.column[k]] = true;
        --steady;
      }
    };
    for (std::size_t line = 0; line < data.lines() && steady > 0; ++line) {
      const auto [group, is_new] = groups_.try_emplace(data.labels[line], Group{line});
      if (is_new) continue;
      ++repeats_;
      most_repeats_ = std::max(most_repeats_, ++group->second.repeats);
      compare(rows_[line], rows_[group->second.first_line]);
      compare(rows_[group->second.first_line], rows_[line]);
    }
  }

  /// Whether these features give the label, and the label gives them.
  bool is_one_to_one(std::size_t first, std::size_t end) const {
    if (repeats_ < fewest_repeats || repeats_ - most_repeats_ < fewest_other_repeats) return false;
    for (std::size_t feature = first; feature < end; ++feature) {
      if (varies_[feature]) return false;
    }
    std::set<std::vector<double>> values;
    for (const auto& [label, group] : groups_) {
      std::vector<double> own;
      for (std::size_t feature = first; feature < end; ++feature)
        own.push_back(entry_of(rows_[group.first_line], feature));
      if (!values.insert(own).second) return false;
    }
    return true;
  }

 private:
  struct Group {
    std::size_t first_line, repeats = 0;
  };

  const Rows& rows_;
  std::vector<bool> varies_;
  std::unordered_map<std::string_view, Group> groups_;
  std::size_t repeats_ = 0, most_repeats_ = 0;
};

/// Of each feature with a target that is a quantity; empty for classes. A feature that lacks a value has NaN.
std::vector<double> correlations_with_target(const Dataset& data) {
  const auto is_fraction = [](double target) { return target > std::floor(target); };
  if (data.lines() <= fewest_repeats || std::ranges::none_of(data.targets, is_fraction)) return {};
  const auto count = static_cast<double>(data.lines());
  double mean = 0;
  for (const double target : data.targets) mean += target / count;
  struct Sums {
    double of_values = 0, of_squares = 0, of_products = 0;
  };
  std::vector<Sums> sums(data.rows.width());
  double spread = 0;
  for (std::size_t line = 0; line < data.lines(); ++line) {
    const double target = data.targets[line] - mean;
    spread += target * target;
    const RowView row = data.rows[line];
    for (std::size_t k = 0; k < row.size; ++k) {
      Sums& own = sums[row.column[k]];
      own.of_values += row.value[k];
      own.of_squares += row.value[k] * row.value[k];
      own.of_products += row.value[k] * target;
    }
  }
  std::vector<double> correlations;
  for (const auto& [of_values, of_squares, of_products] : sums) {
    const double own_spread = of_squares - of_values * of_values / count;
    const bool is_lost_in_rounding = own_spread <= 1e-10 * of_squares;
    correlations.push_back(is_lost_in_rounding ? 0 : of_products / std::sqrt(spread * own_spread));
  }
  return correlations;
}

bool equals_target(const Dataset& data, std::size_t feature) {
  for (std::size_t line = 0; line < data.lines(); ++line) {
    if (entry_of(data.rows[line], feature) != data.targets[line]) return false;
  }
  return true;
}

}  // namespace

void require_no_twin_of_label(Dataset& data, const Schema& schema) {
  // With no other column, it is all that there is to learn from.
  if (schema.columns.size() < 2 || !data.labelled) return;
  const Agreement agreement(data);
  const std::vector<double> correlations = correlations_with_target(data);
  const std::vector<std::uint64_t>& ids = data.rows.ids();
  const std::vector<IdRange> ranges = ids_of_columns(schema);
  const std::set<std::string_view> steady_keys(schema.steady_keys.begin(), schema.steady_keys.end());
  for (std::size_t c = 0; c < ranges.size(); ++c) {
    const TableColumn& column = schema.columns[c];
    const std::size_t first = std::ranges::lower_bound(ids, ranges[c].first) - ids.begin();
    const std::size_t end = std::ranges::lower_bound(ids, ranges[c].second) - ids.begin();
    // In a bag of features, one that comes with just one class is only a good feature.
    const bool is_in_bag =
        column.is_counted() || (schema.is_in_sparse_object(column.name) && !steady_keys.contains(column.name));
    if (is_in_bag || first == end || schema.keeps(column.name)) continue;
    const bool is_close = !correlations.empty() && column.kind == TableColumn::Kind::number &&
                          std::abs(correlations[first]) > suspect_correlation;
    if (agreement.is_one_to_one(first, end) || (is_close && equals_target(data, first))) {
      refuse(
          "{}: the column {} is the label under another name; name it in data.ignore, or in data.keep if it will be "
          "known when predicting",
          data.where(0), cite(column.name));
    }
    if (!is_close) continue;
    data.notes.push_back(
        Note::warning("{}: the column {} nearly equals the target, with a correlation of {:.3f}; name "
                      "it in data.ignore if it is a target too, or else in data.keep",
                      data.where(0), cite(column.name), correlations[first]));
  }
}

}  // namespace ssvm
