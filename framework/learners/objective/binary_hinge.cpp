// max(0, 1 − y f(x)), for y = ±1. It is the structured hinge of the features for two classes under their usual loss, in
// a closed form that asks no oracle.
#include "learners/job.hpp"
#include "learners/qp/hinge.hpp"

namespace ssvm {
namespace {

Hinge hinge_of_truth(const ssvm_case& task, double c) {
  return *task.truth == 1 ? Hinge{.high = c, .floor = 1} : Hinge{.low = -c, .ceiling = -1};
}

class BinaryHingeCost final : public ExampleCost {
 public:
  explicit BinaryHingeCost(const Job& job) : job_(job) {}

  Cost bound(const SavedScores& saved) override {
    const Hinge hinge = hinge_of_truth(job_.problem.examples[saved.example], 1);
    const double score = *saved.scores.block[SSVM_INPUT].data;
    const double error = saved.errors.of_input_row(saved.example);
    const double worst_slack = std::max(hinge.cost(score - error), hinge.cost(score + error));
    const double bound = job_.options.penalty_of(worst_slack) * (1 + 3 * epsilon);
    return {bound, bound, bound - job_.options.penalty_of(hinge.cost(score))};
  }

 private:
  const Job& job_;
};

constexpr Surrogate binary_hinge{
    .title = "the SVM",
    .form = Surrogate::Form::hinge,
    .make = make_costs<BinaryHingeCost>,
    .hinge_of = [](ScoredExample& example, double c) { return hinge_of_truth(example.seen(), c); }};

}  // namespace

const Learner binary_machine{.name = "svm", .surrogate = &binary_hinge};

}  // namespace ssvm
