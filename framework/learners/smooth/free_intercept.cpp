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
/// A label that is never true, or always, has its best intercept at infinity. Beyond this lead, less than ε is gained.
constexpr double decisive_lead = 40;

}  // namespace

FreeIntercept::FreeIntercept(const Job& job, const Space& space, const SmoothRisk& risk)
    : inverse_hessian(remembered_intercept_steps),
      places_(job.objective.regulariser.free_places(space)),
      tolerance_(job.options.tolerance) {
  if (places_.first == places_.second) return;
  means_ = risk.feature_means();
  const ExampleRows& rows = job.problem.examples.inputs().input;
  for (const std::size_t e : job.examples) {
    for (const double weight : job.line_weights_of(e)) {
      if (weight > 0) least_cost_ = std::min(least_cost_, job.cost(e) * weight);
    }
    for (std::size_t r = 0; r < rows.count(e); ++r)
      longest_row_ = std::max(longest_row_, std::sqrt(squared_norm(rows.at(e, r))));
  }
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

// No line costs more than the whole objective at the optimum, and ½‖w‖² is no larger either. So no rival's intercept
// can lead a true label's by more than that cost over its C, plus what w can add to the lead of one line with its two
// edges. Centring moves an intercept by what w gives the mean row, at this point and at the optimum.
double FreeIntercept::gap_at(const Vector& w, const Vector& gradient, double objective) const {
  double slope = 0;
  double largest = 0;
  for (std::size_t place = places_.first; place < places_.second; ++place) {
    slope += std::abs(gradient[place]);
    largest = std::max(largest, std::abs(w[place]));
  }
  const double widest_lead = objective / least_cost_ + std::sqrt(2 * objective) * (4 * longest_row_ + 4);
  return slope > 0 ? slope * (largest + widest_lead + decisive_lead) : 0;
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
