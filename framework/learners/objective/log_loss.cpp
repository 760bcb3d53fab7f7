// The conditional random field (Lafferty, McCallum and Pereira, 2001). An example costs −log p(truth), where
// p(y) ∝ exp(w·Ψ(x, y)). Where some labels are unknown, p(truth) is the sum over all the outputs that agree with the
// others (Tsuboi, Kashima, Oda, Mori and Matsumoto, 2008).
//
// Where lines have weights, p(truth) is split by the chain rule into a factor for each line, the lightest first, and
// each factor's logarithm is multiplied by its line's weight. With u₁ < u₂ < ... for the weights that occur, that is
//
//     Σₖ (uₖ − uₖ₋₁) · −log p(truth | the true labels of the lines that weigh less than uₖ),   u₀ = 0.
//
// Each term is a log loss, so the sum is as convex as one is.
//
// Softmax-margin (Gimpel and Smith, 2010) adds each output's loss Δ to its score in the normaliser. It is to the hinge
// of margin rescaling what a soft maximum is to the maximum. The weights of lines are factors on Δ there, as they are
// for the SVM.
#include "learners/job.hpp"
#include "learners/objective/smooth_cost.hpp"
#include "search/likelihood.hpp"

namespace ssvm {
namespace {

/// The weights are no factors on the loss Δ here, which need not even be a sum over lines.
Problem without_line_weights(Problem problem) {
  problem.line_weights = {};
  return problem;
}

class LogLoss final : public SmoothCost {
 public:
  explicit LogLoss(const Job& job) : LogLoss(without_line_weights(job.problem), job.problem.line_weights, false) {}
  LogLoss(Problem problem, std::span<const double> line_weights, bool adds_loss)
      : line_weights_(line_weights), problem_(std::move(problem)), adds_loss_(adds_loss), likelihood_(problem_) {}
  LogLoss(const LogLoss&) = delete;
  LogLoss& operator=(const LogLoss&) = delete;

  Cost evaluate(std::size_t example, const ssvm_scores& scores, const Gradient* gradient) override {
    likelihood_.load_relative_to_truth(example, scores);
    if (adds_loss_) likelihood_.add_loss();
    list_known_parts(example);
    Cost cost;
    weight_ = 0;
    for (const auto& [weight, part] : known_parts_) {
      if (weight > weight_) add_normaliser(weight - weight_, gradient, cost);
      weight_ = weight;
      if (needs_conditions()) likelihood_.condition_on(part);
    }
    if (likelihood_.example().is_latent()) {
      add_normaliser(-weight_, gradient, cost);
    } else if (gradient != nullptr) {
      likelihood_.add_truth(-weight_ * gradient->factor, gradient->tables);
    }
    cost.bound = cost.found + cost.allowance;
    return cost;
  }

  Cost bound(const SavedScores& saved) override {
    const Cost cost = evaluate(saved.example, saved.scores, nullptr);
    ScoredExample& example = likelihood_.example();
    const double error = weight_ * saved.errors.of_margin(saved.example, example.terms(example.task().truth));
    return {cost.bound + error, cost.bound + error, cost.allowance + error, cost.oracle_calls};
  }

 private:
  bool needs_conditions() { return !line_weights_.empty() || likelihood_.example().is_latent(); }

  void list_known_parts(std::size_t example) {
    const ConstOutput truth = Case(problem_.examples[example]).truth;
    const std::size_t first_line = problem_.examples.data().example_start[example];
    known_parts_.clear();
    for (std::size_t part = 0; part < truth.size(); ++part) {
      if (truth[part] != SSVM_UNKNOWN)
        known_parts_.emplace_back(line_weights_.empty() ? 1 : line_weights_[first_line + part], part);
    }
    if (!line_weights_.empty()) std::ranges::sort(known_parts_);
  }

  /// Adds a multiple of the normaliser's logarithm, over the outputs that meet the conditions so far.
  void add_normaliser(double multiple, const Gradient* gradient, Cost& cost) {
    cost.found += multiple * likelihood_.marginalise();
    cost.allowance += std::abs(multiple) * likelihood_.rounding();
    ++cost.oracle_calls;
    if (gradient != nullptr) likelihood_.add_expectation(multiple * gradient->factor, gradient->tables);
  }

  std::span<const double> line_weights_;
  Problem problem_;
  bool adds_loss_;
  Likelihood likelihood_;
  std::vector<std::pair<double, std::size_t>> known_parts_;  // each with its weight first, the lightest first
  double weight_ = 0;                                        // of the heaviest part so far
};

constexpr Surrogate log_loss{"the CRF", Surrogate::Form::smooth, make_costs<LogLoss>, true};

std::unique_ptr<ExampleCost> make_softmax_margin(const Job& job) {
  return std::make_unique<LogLoss>(job.problem, std::span<const double>(), true);
}

constexpr Surrogate softmax_margin_loss{
    .title = "softmax-margin", .form = Surrogate::Form::smooth, .make = make_softmax_margin, .adds_loss = true};

}  // namespace

std::unique_ptr<SmoothCost> smooth_cost_for(const Job& job) {
  return std::unique_ptr<SmoothCost>(&dynamic_cast<SmoothCost&>(*job.objective.surrogate->make(job).release()));
}

const Learner learners::crf{.name = "crf", .surrogate = &log_loss};
const Learner learners::softmax_margin{.name = "softmax-margin", .surrogate = &softmax_margin_loss};

}  // namespace ssvm
