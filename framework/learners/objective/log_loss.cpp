// The conditional random field (Lafferty, McCallum and Pereira, 2001). An example costs −log p(truth), where
// p(y) ∝ exp(w·Ψ(x, y)).
#include "learners/job.hpp"
#include "learners/objective/smooth_cost.hpp"
#include "search/likelihood.hpp"

namespace ssvm {
namespace {

class LogLoss final : public SmoothCost {
 public:
  explicit LogLoss(const Job& job) : likelihood_(job.problem) {}

  Cost evaluate(std::size_t example, const ssvm_scores& scores, const Gradient* gradient) override {
    likelihood_.load_relative_to_truth(example, scores);
    const double loss = likelihood_.marginalise();
    if (gradient != nullptr) {
      likelihood_.add_expectation(gradient->factor, gradient->tables);
      likelihood_.add_truth(-gradient->factor, gradient->tables);
    }
    return {loss, loss + likelihood_.rounding(), likelihood_.rounding(), 1};
  }

  Cost bound(const SavedScores& saved) override {
    const Cost cost = evaluate(saved.example, saved.scores, nullptr);
    ScoredExample& example = likelihood_.example();
    const double error = saved.errors.of_margin(saved.example, example.terms(example.task().truth));
    return {cost.bound + error, cost.bound + error, cost.allowance + error, cost.oracle_calls};
  }

 private:
  Likelihood likelihood_;
};

constexpr Surrogate log_loss{"the CRF", Surrogate::Form::smooth, make_costs<LogLoss>, true};

}  // namespace

const Learner learners::crf{.name = "crf", .surrogate = &log_loss};

}  // namespace ssvm
