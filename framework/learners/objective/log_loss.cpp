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
Problem without_weights(Problem problem) {
  problem.line_weights = {};
  problem.label_weights = {};
  return problem;
}

class LogLoss final : public SmoothCost {
 public:
  LogLoss(const Problem& problem, bool adds_loss)
      : adds_loss_(adds_loss),
        weighs_loss_(adds_loss_ && !problem.weighs_labels_apart()),
        of_costs_(weighs_loss_ ? without_weights(problem) : problem),
        problem_(weighs_loss_ ? problem : without_weights(problem)),
        likelihood_(problem_) {}
  explicit LogLoss(const Job& job) : LogLoss(job.problem, job.objective.surrogate->adds_loss) {}
  LogLoss(const LogLoss&) = delete;
  LogLoss& operator=(const LogLoss&) = delete;

  Cost evaluate(std::size_t example, const ssvm_scores& scores, const Gradient* gradient) override {
    if (of_costs_.weighs_labels_apart()) return evaluate_labels_apart(example, scores, gradient);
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
  /// Each is a logistic regression, where the chain rule would take a search for each weight.
  Cost evaluate_labels_apart(std::size_t example, const ssvm_scores& scores, const Gradient* gradient) {
    likelihood_.example().select(example);
    const ConstOutput truth = Case(problem_.examples[example]).truth;
    const Table losses(likelihood_.example().loss_table(adds_loss_ ? SSVM_PER_PART : SSVM_ANY_LOSS));
    Cost cost{.oracle_calls = 1};
    weight_ = 0;
    for (std::size_t label = 0; label < truth.size(); ++label) {
      const double weight = of_costs_.weight_of(example, label);
      const double sign = truth[label] == 1 ? 1 : -1;
      const double margin = sign * Scores(scores).input(0, label) - (adds_loss_ ? losses(label, 1 - truth[label]) : 0);
      cost.found += weight * (std::max(-margin, 0.0) + std::log1p(std::exp(-std::abs(margin))));
      if (gradient != nullptr)
        Scores(gradient->tables).input(0, label) -= gradient->factor * weight * sign / (1 + std::exp(margin));
      weight_ = std::max(weight_, weight);
    }
    cost.allowance = epsilon * error_growth(truth.size()) * cost.found;
    cost.bound = cost.found + cost.allowance;
    return cost;
  }

  bool needs_conditions() { return of_costs_.weighs_parts() || likelihood_.example().is_latent(); }

  void list_known_parts(std::size_t example) {
    const ConstOutput truth = Case(problem_.examples[example]).truth;
    known_parts_.clear();
    for (std::size_t part = 0; part < truth.size(); ++part) {
      if (truth[part] != SSVM_UNKNOWN) known_parts_.emplace_back(of_costs_.weight_of(example, part), part);
    }
    if (of_costs_.weighs_parts()) std::ranges::sort(known_parts_);
  }

  /// Adds a multiple of the normaliser's logarithm, over the outputs that meet the conditions so far.
  void add_normaliser(double multiple, const Gradient* gradient, Cost& cost) {
    cost.found += multiple * likelihood_.marginalise();
    cost.allowance += std::abs(multiple) * likelihood_.rounding();
    ++cost.oracle_calls;
    if (gradient != nullptr) likelihood_.add_expectation(multiple * gradient->factor, gradient->tables);
  }

  bool adds_loss_, weighs_loss_;
  Problem of_costs_, problem_;  // only one of them has the weights of parts
  Likelihood likelihood_;
  std::vector<std::pair<double, std::size_t>> known_parts_;  // each with its weight first, the lightest first
  double weight_ = 0;                                        // of the heaviest part so far
};

constexpr Surrogate log_loss{"the CRF", Surrogate::Form::smooth, make_costs<LogLoss>, true};

constexpr Surrogate softmax_margin_loss{
    .title = "softmax-margin", .form = Surrogate::Form::smooth, .make = make_costs<LogLoss>, .adds_loss = true};

}  // namespace

std::unique_ptr<SmoothCost> smooth_cost_for(const Job& job) {
  return std::unique_ptr<SmoothCost>(&dynamic_cast<SmoothCost&>(*job.objective.surrogate->make(job).release()));
}

std::unique_ptr<SmoothCost> log_loss_for(const Problem& problem, bool adds_loss) {
  return std::make_unique<LogLoss>(problem, adds_loss);
}

const Learner learners::crf{.name = "crf", .surrogate = &log_loss};
const Learner learners::softmax_margin{.name = "softmax-margin", .surrogate = &softmax_margin_loss};

}  // namespace ssvm
