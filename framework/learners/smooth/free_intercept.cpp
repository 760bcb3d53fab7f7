#include "learners/smooth/free_intercept.hpp"

#include <cmath>

namespace ssvm {
namespace {

constexpr std::size_t remembered_intercept_steps = 30;
constexpr std::size_t most_moves_alone = 100;
/// The intercepts are fitted until their term is this share of the weights'.
constexpr double share_of_gap = 0.25;
/// They are fitted again once the weights' term has fallen to this share, or has come within the tolerance.
constexpr double fall_between_fits = 0.1;

double length_of(RowView row) { return std::sqrt(squared_norm(row)); }

}  // namespace

FreeIntercept::FreeIntercept(const Job& job, const Space& space, const SmoothRisk& risk)
    : inverse_hessian(remembered_intercept_steps),
      places_(job.objective.regulariser.free_places(space)),
      tolerance_(job.options.tolerance) {
  if (places_.first == places_.second) return;
  means_ = risk.feature_means();
  const Inputs& inputs = job.problem.examples.inputs();
  double longest_row = 0;
  double most_of_edges = 0;
  for (const std::size_t e : job.examples) {
    const std::size_t lines = inputs.input.count(e);
    for (std::size_t r = 0; r < lines; ++r) longest_row = std::max(longest_row, length_of(inputs.input.at(e, r)));
    auto of_edges = static_cast<double>(job.problem.examples[e].shape.parts);
    for (std::size_t r = 0; r < inputs.edge.count(e); ++r) of_edges += length_of(inputs.edge.at(e, r));
    most_of_edges = std::max(most_of_edges, of_edges);
    for (const double weight : job.part_weights_of(e)) total_cost_ += job.cost(e) * weight;
  }
  // The mean row is no longer than the longest, and moves an intercept both at a point and at the optimum.
  widest_change_ = 4 * longest_row + 2 * most_of_edges;
  slope_rounding_ = epsilon * error_growth(inputs.input.rows.count()) * total_cost_;
}

void FreeIntercept::centre(Vector& gradient) const {
  const std::size_t stride = places_.second - places_.first;
  for (std::size_t j = 0; j < means_.size(); ++j) {
    for (std::size_t c = 0; c < stride; ++c) gradient[j * stride + c] -= means_[j] * gradient[places_.first + c];
  }
}

void FreeIntercept::move(double length, const Vector& direction, Vector& w) const {
  axpby(length, direction, 1, w);
  std::vector<double> at_mean(places_.second - places_.first);
  for (std::size_t j = 0; j < means_.size(); ++j) {
    for (std::size_t c = 0; c < at_mean.size(); ++c) at_mean[c] += means_[j] * direction[j * at_mean.size() + c];
  }
  for (std::size_t c = 0; c < at_mean.size(); ++c) w[places_.first + c] -= length * at_mean[c];
}

// At the optimum ½‖w‖² is at most the objective, which limits what w adds to the lead of one label over another in a
// line. A label whose intercept trails the highest by that and d more has a probability below e⁻ᵈ in every line. To
// raise the intercept to there costs at most e⁻ᵈ Σ C, which at the decisive d is lost in the objective's rounding.
double FreeIntercept::gap_at(const Vector& w, const Vector& gradient, double objective) const {
  double slope = 0;
  double largest = 0;
  for (std::size_t place = places_.first; place < places_.second; ++place) {
    slope += std::abs(gradient[place]);
    largest = std::max(largest, std::abs(w[place]));
  }
  if (places_.first == places_.second || objective <= 0) return 0;
  const auto count = static_cast<double>(places_.second - places_.first);
  const double decisive_lead = std::log1p(count * total_cost_ / (epsilon * objective));
  return (slope + slope_rounding_) * (largest + std::sqrt(2 * objective) * widest_change_ + decisive_lead);
}

void FreeIntercept::plan(double gap_of_weights, double own_gap, double objective) {
  if (!is_fitted_alone_ && gap_of_weights > std::min(next_gap_, fall_between_fits * objective)) return;
  is_fitted_alone_ = own_gap > share_of_gap * gap_of_weights && moves_alone_ < most_moves_alone;
  moves_alone_ = is_fitted_alone_ ? moves_alone_ + 1 : 0;
  if (is_fitted_alone_) return;
  const double enough = (1 - share_of_gap) * std::min(tolerance_ * objective, gap_of_weights / 2);
  next_gap_ = std::max(fall_between_fits * gap_of_weights, enough);
}

void FreeIntercept::descend(const Vector& gradient, Vector& direction) const {
  Vector own;
  inverse_hessian.descend(part_of(gradient), own);
  direction.assign(gradient.size(), 0);
  std::ranges::copy(own, direction.data() + places_.first);
}

}  // namespace ssvm
