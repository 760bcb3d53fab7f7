#include "learners/objective/regulariser.hpp"

#include <cmath>

#include "scoring/l1.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

double sum_of_squares(const Matrix& matrix) {
  return dot(matrix.values.data(), matrix.values.data(), matrix.values.size());
}

double sum_of_sizes(const Matrix& matrix) {
  long double sum = 0;
  for (const double weight : matrix.values) sum += std::abs(weight);
  return static_cast<double>(sum);
}

}  // namespace

double Regulariser::sum_of_penalised_squares(const Space& space, const Vector& x) const {
  const auto [begin, end] = free_places(space);
  if (begin == end) return space.inner(x, x);
  return dot(x.data(), x.data(), begin) + dot(x.data() + end, x.data() + end, x.size() - end);
}

Regulariser::OfMultiples Regulariser::of_multiples(const Space& space, const Vector& w) const {
  return {(sum_of_penalised_squares(space, w) + correction_of_norm(space.scaled_weights(), w)) / 2,
          l1_term(space.thresholds(), w)};
}

double Regulariser::conjugate(const Space& space, const Vector& v) const {
  if (l1_ == 0) return quadratic_conjugate(space, v);
  Vector excess = v;
  soft_threshold(space.thresholds(), excess);
  return quadratic_conjugate(space, excess);
}

double Regulariser::quadratic_conjugate(const Space& space, const Vector& v) const {
  return (sum_of_penalised_squares(space, v) + correction_of_dual_norm(space.scaled_weights(), v)) / 2;
}

Vector Regulariser::penalties(const Space& space) const {
  Vector factors(space.size(), 1);
  const auto [begin, end] = free_places(space);
  std::fill(factors.data() + begin, factors.data() + end, 0);
  for (const auto& [place, penalty] : space.scaled_weights()) factors[place] = penalty;
  return factors;
}

void Regulariser::add_gradient(const Space& space, const Vector& w, Vector& gradient) const {
  const auto [begin, end] = free_places(space);
  const std::vector<double> unchanged(gradient.data() + begin, gradient.data() + end);
  axpby(1, w, 1, gradient);
  std::ranges::copy(unchanged, gradient.data() + begin);
  for (const auto& [place, penalty] : space.scaled_weights()) gradient[place] += (penalty - 1) * w[place];
}

Cost Regulariser::bound(const Weights& weights, const Matrix& input_scores, const ScoreErrors& errors) const {
  double explicit_part = sum_of_squares(weights.edge) + sum_of_squares(weights.constant);
  if (!is_intercept_free_) explicit_part += sum_of_squares(weights.intercept);
  if (!weights.expansion) explicit_part += sum_of_squares(weights.input);
  const std::size_t terms = weights.input.values.size() + weights.edge.values.size() + weights.constant.values.size();
  long double squared_norm = explicit_part;
  double error = epsilon * error_growth(terms) * explicit_part;

  // βᵀKβ is the sum of each coefficient times its own row's score, without the intercept.
  const ExampleList support = weights.support();
  for (std::size_t j = 0; j < support.size(); ++j) {
    const std::size_t row = support[j];
    for (std::size_t c = 0; c < weights.input.columns; ++c) {
      const long double intercept = weights.intercept.rows > 0 ? weights.intercept(0, c) : 0;
      squared_norm += weights.input(j, c) * (input_scores(row, c) - intercept);
      error += std::abs(weights.input(j, c)) * errors.of_input_row(row);
    }
  }
  if (squared_norm + error < 0)
    fail("the model has a negative squared norm, so the kernel is not positive semi-definite");
  const double of_l1 =
      l1_ > 0 ? l1_ * (sum_of_sizes(weights.input) + sum_of_sizes(weights.edge) + sum_of_sizes(weights.constant)) : 0;
  const double allowance = error / 2 + epsilon * error_growth(terms) * of_l1;
  const double value = static_cast<double>(squared_norm) / 2 + of_l1 + allowance;
  return {value, value, allowance};
}

}  // namespace ssvm
