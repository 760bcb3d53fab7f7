#include "learners/newton/row_normals.hpp"

namespace ssvm {
namespace {

/// Rows are copied into panels if at least this share of their entries is not 0.
constexpr double dense_share = 0.3;
/// What a constraint costs beside its row, in multiplications.
constexpr double work_of_constraint = 4;
/// A difference of two sums that is under this share of them is rounding.
constexpr double cancelled_share = 1e-12;

double mean_entries(const Rows& rows) {
  return static_cast<double>(rows.values().size()) / static_cast<double>(rows.count());
}

}  // namespace

RowNormals::RowNormals(const LinearBlock& block, std::size_t columns, bool has_rivals, std::vector<Group> groups,
                       std::size_t size)
    : block_(block),
      columns_(columns),
      has_rivals_(has_rivals),
      groups_(std::move(groups)),
      size_(size),
      entries_(block.size() / padded(columns)) {
  for (std::size_t g = 0; g < groups_.size(); g += panel_width) add_panel(size);
  slopes.resize(starts.back());
  if (has_rivals) {
    truths_.resize(panels() * panel_width);
    std::ranges::transform(groups_, truths_.begin(), &Group::column);
  }
  const Rows& rows = block.rows().rows;
  // The hinges of a label set would each need a copy of their row.
  if (scores_of_group() < columns || mean_entries(rows) < dense_share * static_cast<double>(rows.width())) return;
  dense_.resize(panels() * entries_ * panel_width);
  for (std::size_t g = 0; g < groups_.size(); ++g) {
    double* const entries = &dense_[g / panel_width * entries_ * panel_width + g % panel_width];
    const RowView row = block.rows().at(groups_[g].example, 0);
    for (std::size_t k = 0; k < row.size; ++k) entries[row.column[k] * panel_width] = row.value[k];
    if (block.has_intercept()) entries[(entries_ - 1) * panel_width] = 1;
  }
}

double RowNormals::work_of_panel() const {
  return mean_entries(block_.rows().rows) *
             static_cast<double>(dense_.empty() ? padded(scores_of_group()) + panel_width : scores_of_group()) +
         work_of_constraint * static_cast<double>(size_ * panel_width);
}

std::unique_ptr<Normals> RowNormals::only(const Subset& groups) const {
  auto some = std::make_unique<RowNormals>(block_, columns_, has_rivals_, chosen_from(groups_, groups), size_);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (std::size_t k = 0; k < size_; ++k) some->slopes[some->place(i, k)] = slopes[place(groups[i], k)];
  }
  return some;
}

simd::Panels RowNormals::dense_panels(std::size_t first, std::size_t last) const {
  return {dense_.data() + first * entries_ * panel_width, last - first, entries_};
}

/// Writes the scores that each group reads, in panels.
void RowNormals::score(const Vector& w, std::size_t first, std::size_t last, double* scores) const {
  if (!dense_.empty()) return simd::multiply(dense_panels(first, last), w.data(), columns_, scores);
  thread_local Vector buffer;
  const std::size_t count = scores_of_group();
  std::fill_n(scores + (last - first - 1) * count * panel_width, count * panel_width, 0);
  if (columns_ == 1) {
    const std::size_t end = std::min(last * panel_width, groups_.size());
    for (std::size_t g = first * panel_width, next = g; g < end; g = next) {
      // Adjacent examples take one call.
      while (next < end && groups_[next].example - groups_[g].example == next - g) ++next;
      block_.multiply(w.data(), groups_[g].example, groups_[next - 1].example + 1, scores + (g - first * panel_width));
    }
    return;
  }
  const double* table = nullptr;
  for (std::size_t g = first * panel_width; g < std::min(last * panel_width, groups_.size()); ++g) {
    const auto [example, column] = groups_[g];
    if (table == nullptr || example != groups_[g - 1].example) table = block_.table(w.data(), example, buffer).data;
    double* const own = scores + (g / panel_width - first) * count * panel_width + g % panel_width;
    for (std::size_t c = 0; c < count; ++c) own[c * panel_width] = table[has_rivals_ ? c : column];
  }
}

/// The amounts are laid out as those scores are.
void RowNormals::add_rows(std::size_t first, std::size_t last, const double* amounts, Vector& v) const {
  if (!dense_.empty()) return simd::add_products(dense_panels(first, last), amounts, columns_, v.data());
  thread_local Vector buffer;
  double* const by_column = zeros_in(buffer, padded(columns_));
  const std::size_t count = scores_of_group();
  for (std::size_t g = first * panel_width; g < std::min(last * panel_width, groups_.size()); ++g) {
    const auto [example, column] = groups_[g];
    const double* const own = amounts + (g / panel_width - first) * count * panel_width + g % panel_width;
    if (!has_rivals_) {
      if (*own != 0) block_.add_to_column(v.data(), example, column, *own);
      continue;
    }
    for (std::size_t c = 0; c < count; ++c) by_column[c] = own[c * panel_width];
    block_.add_to_columns(v.data(), example, by_column);
  }
}

simd::Leads RowNormals::leads(std::size_t first, std::size_t last) const {
  return {truths_.data() + first * panel_width, slopes.data() + starts[first], last - first, columns_};
}

void RowNormals::multiply(const Vector& w, std::size_t first, std::size_t last, double* margins) const {
  if (has_rivals_) {
    score(w, first, last, margins);
    return simd::take_leads(leads(first, last), margins);
  }
  thread_local Vector buffer;
  double* scores = room_for(buffer, (last - first) * panel_width);
  score(w, first, last, scores);
  const double* slope = &slopes[starts[first]];
  for (std::size_t panel = first; panel < last; ++panel, scores += panel_width) {
    for (std::size_t k = 0; k < size_; ++k, slope += panel_width, margins += panel_width)
      std::transform(scores, scores + panel_width, slope, margins, std::multiplies());
  }
}

void RowNormals::add(std::size_t first, std::size_t last, const double* factors, Vector& v) const {
  thread_local Vector buffer;
  double* amounts = room_for(buffer, (last - first) * scores_of_group() * panel_width);
  if (has_rivals_) {
    simd::spread_leads(leads(first, last), factors, amounts);
    return add_rows(first, last, amounts, v);
  }
  std::fill_n(amounts, (last - first) * panel_width, 0);
  const double* slope = &slopes[starts[first]];
  for (std::size_t panel = first; panel < last; ++panel, amounts += panel_width) {
    for (std::size_t k = 0; k < size_; ++k, slope += panel_width, factors += panel_width) {
      for (std::size_t lane = 0; lane < panel_width; ++lane) amounts[lane] += slope[lane] * factors[lane];
    }
  }
  add_rows(first, last, buffer.data(), v);
}

void RowNormals::add_curvature(std::size_t group, const double* d, double weight, double centring,
                               BlockHessian::Sums& sums) const {
  const auto [example, column] = groups_[group];
  const RowView row = block_.rows().at(example, 0);
  const double* const own_slopes = &slopes[place(group, 0)];
  double sum = 0;
  double squares = 0;
  const auto add_to = [&](std::size_t c, double of_squares, double of_sum) {
    const double curvature = of_squares - centring * of_sum * of_sum;
    if (curvature > cancelled_share * of_squares) sums[c].add(weight * curvature, row, block_.has_intercept());
  };
  // A branch on each constraint could not be predicted, so the active ones are listed first.
  thread_local Subset active;
  active.resize(size_);
  std::size_t count = 0;
  for (std::size_t k = 0; k < size_; ++k) {
    active[count] = k;
    count += d[k * panel_width] != 0 ? 1 : 0;
  }
  for (const std::size_t k : std::span(active).first(count)) {
    const double term = d[k * panel_width] * own_slopes[k * panel_width];
    sum += term;
    squares += term * own_slopes[k * panel_width];
    if (has_rivals_) add_to(k, term * own_slopes[k * panel_width], term);
  }
  add_to(column, squares, sum);
}

}  // namespace ssvm
