#include "learners/newton/listed.hpp"

#include <numbers>

#include "learners/qp/hinge.hpp"

namespace ssvm {

ListedConstraints::ListedConstraints(const Job& job)
    : columns_(job.problem.features.layout().input.columns),
      block_(job.problem.examples.inputs().input, columns_, job.options.intercept != Intercept::none,
             job.options.l1_factor()) {
  penalties.assign(block_.size(), 1);
  // The blocks of the Hessian take care of heavy columns. But the dual of a free intercept needs them centred.
  if (job.options.intercept == Intercept::free) {
    for (const auto& [place, penalty] : block_.scale_heavy_columns(true)) penalties[place] = penalty;
    penalties.back() = 0;
  }
  thresholds = block_.thresholds();
  zeros.resize(thresholds.size());
  const bool has_rivals = !job.problem.features.has(SSVM_FREE_INTERCEPT | SSVM_OWN_COLUMNS);
  tables = {{0, block_.size() / padded(columns_), columns_, has_rivals && thresholds.empty()}};
  if (has_rivals) {
    list_rivals(job);
  } else {
    list_hinges(job);
  }
}

void ListedConstraints::list_rivals(const Job& job) {
  std::vector<RowNormals::Group> groups;
  for (const std::size_t e : job.examples)
    groups.push_back({static_cast<std::uint32_t>(e), static_cast<std::uint32_t>(*job.problem.examples[e].truth)});
  take_groups(job, groups, true, columns_);
  const bool is_slack = job.problem.method.rescaling == SSVM_SLACK;
  ScoredExample example(job.problem);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    example.select(groups[g].example);
    const std::span losses(example.loss_table(SSVM_PER_PART).data, columns_);
    for (std::size_t c = 0; c < columns_; ++c) {
      if (c != groups[g].column) set(g, c, losses[c], is_slack ? losses[c] : 1);
    }
    lengths[g] *= std::numbers::sqrt2 * (is_slack ? std::ranges::max(losses) : 1);
  }
}

void ListedConstraints::list_hinges(const Job& job) {
  std::vector<RowNormals::Group> groups;
  std::vector<Hinge> hinges(job.examples.size() * columns_);
  ScoredExample example(job.problem);
  for (const std::size_t e : job.examples) {
    example.select(e);
    fill_hinges(example, *job.objective.surrogate, 1, std::span(hinges).subspan(groups.size(), columns_));
    for (std::uint32_t c = 0; c < columns_; ++c) groups.push_back({static_cast<std::uint32_t>(e), c});
  }
  const auto has_two_sides = [](const Hinge& hinge) { return hinge.high > 0 && hinge.low < 0; };
  take_groups(job, groups, false, std::ranges::any_of(hinges, has_two_sides) ? 2 : 1);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const Hinge hinge = job.options.penalty == Penalty::squared ? hinges[g].squared(1) : hinges[g];
    costs[g] *= hinge.unit_cost();
    if (costs[g] == 0) continue;
    const auto [low, high] = hinge.slopes();
    if (high > 0) set(g, 0, high * hinge.floor, high);
    if (low < 0) set(g, high > 0 ? 1 : 0, low * hinge.ceiling, low);
  }
}

void ListedConstraints::take_groups(const Job& job, const std::vector<RowNormals::Group>& groups, bool has_rivals,
                                    std::size_t size) {
  rows_ = std::make_unique<RowNormals>(block_, columns_, has_rivals, groups, size);
  normals = rows_.get();
  work_of_panel = rows_->work_of_panel();
  offsets.resize(rows_->slopes.size());
  costs.resize(rows_->panels() * panel_width);
  lengths.resize(costs.size());
  for (std::size_t g = 0; g < groups.size(); ++g) {
    costs[g] = job.cost(groups[g].example);
    lengths[g] = std::sqrt(block_.norm_of(groups[g].example, {}));
  }
}

void ListedConstraints::set(std::size_t group, std::size_t member, double offset, double slope) {
  offsets[rows_->place(group, member)] = offset;
  rows_->slopes[rows_->place(group, member)] = slope;
}

Vector ListedConstraints::vector_of(const Weights& weights) {
  Vector w(block_.size());
  block_.import_from(weights.input, weights, {}, w.data());
  return w;
}

Weights ListedConstraints::weights(const Vector& w) const {
  Weights weights;
  weights.input = block_.export_to(w.data(), weights);
  return weights;
}

}  // namespace ssvm
