#include "learners/certify.hpp"

#include <algorithm>
#include <cmath>

#include "scoring/kernels/kernel_block.hpp"
#include "scoring/score_errors.hpp"
#include "search/factors.hpp"
#include "search/likelihood.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

/// A long search may end with its bound this share of the tolerance above the best output that it has found.
constexpr double leeway_per_tolerance = 0.05;
/// Further searches may be spent on rounding that could cost more than this share of the tolerance.
constexpr double noticeable_rounding = 0.01;

/// A sum over examples, or one example's part of it.
struct Costs {
  double found = 0, bound = 0, allowance = 0, oracle_calls = 0;
};

double sum_of_squares(const Matrix& matrix) {
  return dot(matrix.values.data(), matrix.values.data(), matrix.values.size());
}

class Certifier {
 public:
  Certifier(const Job& job, const KernelBlock* block, const Weights& weights, const Hints& hints)
      : job_(job),
        block_(block),
        weights_(weights),
        inputs_(job.problem.examples.inputs()),
        hints_(hints),
        errors_(weights, inputs_) {}

  /// Of the slacks in this process's share of the examples, at C = 1.
  Costs add_up() {
    if (weights_.expansion) expand();
    const Share& share = job_.control.share;
    of_weights = half_squared_norm();
    negligible_ =
        noticeable_rounding * job_.options.tolerance * of_weights.found / static_cast<double>(job_.examples.size());

    Subset own;
    for (std::size_t i = share.index; i < job_.examples.size(); i += share.count) own.push_back(job_.examples[i]);
    std::vector<Costs> costs(own.size());
    Separators separators(job_.problem);
    const auto price = [&](std::size_t k, const ssvm_scores& scores) {
      if (job_.options.learner == Learner::crf) {
        costs[k] = cost_of_log_loss(own[k], scores);
        return;
      }
      const std::size_t i = share.index + k * share.count;
      if (job_.options.relaxation == Relaxation::lp) {
        costs[k] = cost_of_relaxed_slack(own[k], scores, hints_.messages(i));
        return;
      }
      Separator& separator = separators.local();
      separator.load(own[k], scores);
      costs[k] = cost_of_slack(separator, own[k], hints_.known_violator(i, scores));
    };
    score_examples(weights_, inputs_, own, price, job_.problem.cancellation, looked_up_in(input_scores));

    const auto sum = [&](double Costs::* member) {
      long double total = 0;
      for (const Costs& part : costs) total += part.*member;
      return static_cast<double>(total);
    };
    return {sum(&Costs::found), sum(&Costs::bound), sum(&Costs::allowance), sum(&Costs::oracle_calls)};
  }

  Matrix input_scores;
  Costs of_weights;

 private:
  /// Computes a kernel model's scores for every row, since ‖w‖² needs them before the examples do.
  void expand() {
    if (block_ != nullptr && job_.examples.size() == job_.problem.examples.size()) {
      input_scores = block_->scores_of(weights_);
      return;
    }
    input_scores = Matrix(inputs_.input.rows.count(), weights_.input.columns);
    const auto keep = [&](std::size_t e, const ssvm_scores& scores) {
      const std::size_t stride = input_scores.stride();
      std::copy_n(scores.block[SSVM_INPUT].data, inputs_.input.count(e) * stride,
                  input_scores.values.data() + inputs_.input.start[e] * stride);
    };
    score_examples(weights_, inputs_, job_.problem.examples.data().all(), keep, job_.problem.cancellation);
  }

  Costs half_squared_norm() const {
    double explicit_part = sum_of_squares(weights_.edge) + sum_of_squares(weights_.constant);
    if (job_.options.intercept == Intercept::regularized) explicit_part += sum_of_squares(weights_.intercept);
    if (!weights_.expansion) explicit_part += sum_of_squares(weights_.input);
    const std::size_t terms =
        weights_.input.values.size() + weights_.edge.values.size() + weights_.constant.values.size();
    long double squared_norm = explicit_part;
    double error = epsilon * error_growth(terms) * explicit_part;

    // βᵀKβ is the sum of each coefficient times its own row's score, without the intercept.
    const Subset support = weights_.expansion ? weights_.expansion->training_rows : Subset();
    for (std::size_t j = 0; j < support.size(); ++j) {
      const std::size_t row = support[j];
      for (std::size_t c = 0; c < weights_.input.columns; ++c) {
        const long double intercept = weights_.intercept.rows > 0 ? weights_.intercept(0, c) : 0;
        squared_norm += weights_.input(j, c) * (input_scores(row, c) - intercept);
        error += std::abs(weights_.input(j, c)) * errors_.of_input_row(row);
      }
    }
    if (squared_norm + error < 0)
      fail("the model has a negative squared norm, so the kernel is not positive semi-definite");
    const auto half = static_cast<double>(squared_norm + error) / 2;
    return {half, half, error / 2};
  }

  /// How far rounding may have moved the difference between the truth's score and another output's.
  double error_of_margin(std::span<const ssvm_term> true_terms, std::size_t e) const {
    double of_truth = 0;
    for (const ssvm_term& term : true_terms) of_truth += errors_.of_term(e, term);
    double of_rows = 0;
    for (std::size_t r = inputs_.input.start[e]; r < inputs_.input.start[e + 1]; ++r)
      of_rows += errors_.of_input_row(r);
    // The other output is not known yet. It has about as many terms as the truth, or else one for each row.
    return of_truth + std::max(of_truth, of_rows);
  }

  /// The truth's score is lowered by its possible error, which charges every example that lies on the margin.
  Costs cost_of_slack(Separator& separator, std::size_t e, Violator known) const {
    const std::uint64_t earlier_calls = separator.oracle_calls();
    const double error = error_of_margin(separator.true_terms(), e);
    const Separation worst = separator.most_violated(known, leeway_per_tolerance * job_.options.tolerance, error);
    const bool is_slack = job_.problem.method.rescaling == SSVM_SLACK;
    // The last sums round too: the loss with the scores, and this example's cost with the others'.
    const double last_digits = 3 * epsilon * (std::abs(worst.loss) + worst.violation);
    const double allowance = (is_slack ? worst.loss * error : error) + last_digits;
    double bound = std::max(worst.bound + last_digits, allowance);
    double found = std::max(worst.violation + last_digits, allowance);

    // Under margin rescaling that charges the truth itself, which a very large C would turn into a gap.
    const bool is_only_rounding = !is_slack && bound <= 2 * error;
    if (is_only_rounding && job_.cost(e) * bound > negligible_ && separator.is_clear_of_margin(error)) {
      bound = 0;
      found = 0;
    }
    const auto cost = [&](double slack) {
      return job_.weights[e] * (job_.options.penalty == Penalty::squared ? slack * slack : slack);
    };
    return {cost(found), cost(bound), cost(found) - cost(std::max(found - allowance, 0.0)),
            static_cast<double>(separator.oracle_calls() - earlier_calls)};
  }

  Costs cost_of_log_loss(std::size_t e, const ssvm_scores& scores) const {
    Likelihood likelihood(job_.problem);
    likelihood.load(e, scores);
    ScoredExample& example = likelihood.example();
    const Case task = example.task();
    const double of_sums = epsilon * error_growth(task.parts * task.states) *
                           (static_cast<double>(task.parts) + std::abs(likelihood.log_partition()));
    const double error = error_of_margin(example.terms(task.truth), e) + of_sums;
    const double cost = job_.weights[e] * (likelihood.loss() + error);
    return {cost, cost, job_.weights[e] * error, 1};
  }

  Costs cost_of_relaxed_slack(std::size_t e, const ssvm_scores& scores, std::span<const double> messages) const {
    ScoredExample example(job_.problem);
    example.load(e, scores);
    Factors factors;
    factors.load(example, messages);
    const double error = error_of_margin(example.terms(example.task().truth), e);
    const double cost = job_.weights[e] * (factors.bound() + error);
    return {cost, cost, job_.weights[e] * error};
  }

  const Job& job_;
  const KernelBlock* block_;
  const Weights& weights_;
  const Inputs& inputs_;
  const Hints& hints_;
  ScoreErrors errors_;
  double negligible_ = 0;  // as the cost of one example
};

}  // namespace

Certificate certify(const Job& job, Space& space, const Weights& weights, const Hints& hints) {
  Certifier certifier(job, space.kernel_block(), weights, hints);
  std::array<double, 4> sums{};
  job.control.share.sum_after(sums, [&] {
    const auto [found, bound, allowance, calls] = certifier.add_up();
    sums = {found, bound, allowance, calls};
  });
  const auto [found, bound, allowance, calls] = sums;
  const double c = job.options.cost();
  const Costs& of_weights = certifier.of_weights;
  return {of_weights.found + c * found, of_weights.bound + c * bound, of_weights.allowance + c * allowance,
          static_cast<std::uint64_t>(calls), std::move(certifier.input_scores)};
}

Certificate certify_hinges(std::span<const Variable> hinges, std::span<const double> coefficients, double intercept,
                           std::span<const double> decisions, std::span<const double> errors) {
  long double objective = 0;
  long double allowance = 0;
  for (std::size_t i = 0; i < hinges.size(); ++i) {
    const double cost = hinges[i].cost(decisions[i]);
    const double worst_cost =
        std::max(hinges[i].cost(decisions[i] - errors[i]), hinges[i].cost(decisions[i] + errors[i]));
    objective += cost + coefficients[i] * (static_cast<long double>(decisions[i]) - intercept) / 2;
    allowance += worst_cost - cost + std::abs(coefficients[i]) * errors[i] / 2;
  }
  allowance += 3 * epsilon * objective;
  const auto bound = static_cast<double>(objective + allowance);
  return {bound, bound, static_cast<double>(allowance)};
}

}  // namespace ssvm
