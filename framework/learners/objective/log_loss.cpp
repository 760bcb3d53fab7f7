#include "learners/job.hpp"
#include "search/likelihood.hpp"

namespace ssvm {
namespace {

class LogLossCost final : public ExampleCost {
 public:
  explicit LogLossCost(const Job& job) : likelihood_(job.problem) {}

  Cost bound(const SavedScores& saved) override {
    likelihood_.load(saved.example, saved.scores);
    ScoredExample& example = likelihood_.example();
    const Case task = example.task();
    const double of_sums = epsilon * error_growth(task.parts * task.states) *
                           (static_cast<double>(task.parts) + std::abs(likelihood_.log_partition()));
    const double error = saved.errors.of_margin(saved.example, example.terms(task.truth)) + of_sums;
    const double cost = likelihood_.loss() + error;
    return {cost, cost, error, 1};
  }

 private:
  Likelihood likelihood_;
};

constexpr Surrogate log_loss{"the CRF", Surrogate::Form::smooth, make_costs<LogLossCost>, true};

}  // namespace

const Learner learners::crf{.name = "crf", .surrogate = &log_loss, .learn = learn_crf};

}  // namespace ssvm
