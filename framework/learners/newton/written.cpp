#include "learners/newton/written.hpp"

#include <numeric>

#include "scoring/simd.hpp"

namespace ssvm {
namespace {

class SparseNormals final : public Normals {
 public:
  /// Each group is a range of the rows.
  SparseNormals(const SparseRows& rows, std::vector<IdRange> groups, const std::vector<WeightTable>& tables)
      : rows_(rows), groups_(std::move(groups)), tables_(tables) {
    for (std::size_t first = 0; first < groups_.size(); first += panel_width) {
      std::size_t size = 0;
      for (std::size_t g = first; g < std::min(first + panel_width, groups_.size()); ++g)
        size = std::max<std::size_t>(size, groups_[g].second - groups_[g].first);
      add_panel(size);
    }
  }

  void multiply(const Vector& w, std::size_t first, std::size_t last, double* margins) const override {
    std::fill_n(margins, starts[last] - starts[first], 0);
    for_each_row(first, last, [&](std::size_t j, RowView row) { margins[j] = simd::dot(row, w.data()); });
  }

  void add(std::size_t first, std::size_t last, const double* factors, Vector& v) const override {
    for_each_row(first, last, [&](std::size_t j, RowView row) {
      if (factors[j] != 0) simd::add_row(row, factors[j], v.data(), 1);
    });
  }

  // That is Σ d (a − γs)(a − γs)ᵀ, where s = Σ d a, and γ solves 2γ − γ² Σ d = centring.
  void add_curvature(std::size_t group, const double* d, double weight, double centring,
                     BlockHessian::Sums& sums) const override {
    thread_local Vector shift;
    thread_local Vector centred;
    const auto [begin, end] = groups_[group];
    const auto d_of = [&, first = begin](std::size_t r) { return d[(r - first) * panel_width]; };
    double total = 0;
    for (std::size_t r = begin; r < end; ++r) total += d_of(r);
    const double gamma = (1 - std::sqrt(std::max(1 - centring * total, 0.0))) / total;
    shift.assign(rows_.width, 0);
    for (std::size_t r = begin; r < end; ++r) {
      if (gamma * d_of(r) != 0) simd::add_row(rows_[r], -gamma * d_of(r), shift.data(), 1);
    }
    for (std::size_t r = begin; r < end; ++r) {
      if (d_of(r) == 0) continue;
      centred = shift;
      simd::add_row(rows_[r], 1, centred.data(), 1);
      auto sum = sums.begin();
      for (const WeightTable& table : tables_) {
        for (std::size_t c = 0; c < table.columns; ++c, ++sum)
          sum->add(weight * d_of(r), &centred[table.place(0, c)], padded(table.columns));
      }
    }
  }

  std::unique_ptr<Normals> only(const Subset& groups) const override {
    return std::make_unique<SparseNormals>(rows_, chosen_from(groups_, groups), tables_);
  }

 private:
  /// Calls visit(place from the first panel's start, normal).
  template <class Visit>
  void for_each_row(std::size_t first, std::size_t last, const Visit& visit) const {
    for (std::size_t g = first * panel_width; g < std::min(last * panel_width, groups_.size()); ++g) {
      const auto [begin, end] = groups_[g];
      for (std::size_t r = begin; r < end; ++r) visit(place(g, r - begin) - starts[first], rows_[r]);
    }
  }

  const SparseRows& rows_;
  std::vector<IdRange> groups_;
  const std::vector<WeightTable>& tables_;
};

}  // namespace

WrittenConstraints::WrittenConstraints(std::vector<WeightTable> parts, const Vector& all_penalties,
                                       const Vector& all_thresholds)
    : parts_(std::move(parts)), normal_(all_penalties.size()) {
  tables = tables_for(parts_);
  penalties = variables_of(all_penalties);
  if (!all_thresholds.empty()) thresholds = variables_of(all_thresholds);
  zeros.resize(thresholds.size());
  rows_.width = penalties.size();
}

// Near the optimum about as many constraints are free as there are weights. Conjugate gradients then need many steps
// to make up for what the columns' blocks leave out, so a few variables are one block.
std::vector<WeightTable> WrittenConstraints::tables_for(std::span<const WeightTable> parts) {
  constexpr std::size_t most_in_one_block = 512;
  std::vector<WeightTable> packed;
  std::size_t size = 0;
  for (const WeightTable& part : parts) {
    packed.push_back({size, part.rows, part.columns});
    size += part.size();
  }
  if (size <= most_in_one_block) return {{0, size, 1}};
  return packed;
}

Vector WrittenConstraints::variables_of(const Vector& w) const {
  Vector variables;
  for (const WeightTable& part : parts_)
    variables.insert(variables.end(), &w[part.offset], &w[part.offset] + part.size());
  return variables;
}

void WrittenConstraints::copy_to(const Vector& variables, Vector& w) const {
  const double* next = variables.data();
  for (const WeightTable& part : parts_) {
    std::copy_n(next, part.size(), &w[part.offset]);
    next += part.size();
  }
}

void WrittenConstraints::add(double offset, double share, double length) {
  std::size_t variable = 0;
  for (const WeightTable& part : parts_) {
    for (double& entry : std::span(normal_).subspan(part.offset, part.size()))
      rows_.add(variable++, std::exchange(entry, 0));
  }
  rows_.end_row();
  members_.push_back({offset, share, length});
}

void WrittenConstraints::end_group(double cost) {
  costs.push_back(cost);
  group_starts_.push_back(members_.size());
}

Vector WrittenConstraints::finish() {
  std::vector<IdRange> groups(costs.size());
  for (std::size_t g = 0; g < groups.size(); ++g) groups[g] = {group_starts_[g], group_starts_[g + 1]};
  normals_ = std::make_unique<SparseNormals>(rows_, groups, tables);
  normals = normals_.get();
  work_of_panel =
      static_cast<double>(rows_.value.size()) / static_cast<double>(std::max<std::size_t>(normals->panels(), 1));
  costs.resize(normals->panels() * panel_width);
  lengths.resize(costs.size());
  offsets.resize(normals->starts.back());
  Vector shares(offsets.size());
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (std::size_t r = groups[g].first; r < groups[g].second; ++r) {
      const std::size_t place = normals->place(g, r - groups[g].first);
      offsets[place] = members_[r].offset;
      shares[place] = members_[r].share;
      lengths[g] = std::max(lengths[g], members_[r].length);
    }
  }
  if (thresholds.empty()) find_shift_invariance();
  return shares;
}

/// It shows in the sum of the normals, with any factors.
void WrittenConstraints::find_shift_invariance() {
  constexpr double rounding_of_sum = 1e-9;
  Vector sum(penalties.size());
  Vector factors(offsets.size());
  std::iota(factors.begin(), factors.end(), static_cast<double>(factors.size()));
  normals->add(0, normals->panels(), factors.data(), sum);
  for (WeightTable& table : tables) {
    table.is_shift_invariant = table.columns > 1;
    for (std::size_t r = 0; r < table.rows; ++r) {
      const std::span row(&sum[table.place(r, 0)], table.columns);
      const double size = std::sqrt(dot(row.data(), row.data(), row.size()));
      if (std::abs(std::reduce(row.begin(), row.end())) > rounding_of_sum * size) table.is_shift_invariant = false;
    }
  }
}

}  // namespace ssvm
