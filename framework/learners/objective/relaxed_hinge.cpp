// The hinge of the LP-relaxed problem: an example's slack is the largest violation of any point of the local polytope.
#include "learners/job.hpp"
#include "search/factors.hpp"

namespace ssvm {
namespace {

class RelaxedSlackCost final : public ExampleCost {
 public:
  explicit RelaxedSlackCost(const Job& job) : example_(job.problem) {}

  Cost bound(const SavedScores& saved) override {
    example_.load(saved.example, saved.scores);
    factors_.load(example_, saved.hints.messages(saved.i));
    const double error = saved.errors.of_margin(saved.example, example_.terms(example_.task().truth));
    const double slack = factors_.bound() + error;
    return {slack, slack, error};
  }

 private:
  ScoredExample example_;
  Factors factors_;
};

}  // namespace

const Surrogate relaxed_hinge{"the LP relaxation", Surrogate::Form::relaxed_hinge, make_costs<RelaxedSlackCost>};

}  // namespace ssvm
