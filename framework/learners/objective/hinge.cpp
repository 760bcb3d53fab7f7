// The structured hinge: an example's slack ξ is the largest violation of any of its outputs, under either rescaling.
#include "learners/qp/hinge.hpp"

#include "learners/combinators/relaxation.hpp"

namespace ssvm {
namespace {

/// A long search may end with its bound this share of the tolerance above the best output that it has found.
constexpr double leeway_per_tolerance = 0.05;

class SlackCost final : public ExampleCost {
 public:
  explicit SlackCost(const Job& job) : job_(job), separator_(make_separator(job.problem)) {}

  /// The truth's score is lowered by its possible error, which charges every example that lies on the margin.
  Cost bound(const SavedScores& saved) override {
    separator_->load(saved.example, saved.scores);
    const Violator known = saved.hints.known_violator(saved.i, saved.scores);
    const std::uint64_t earlier_calls = separator_->oracle_calls();
    const double error = saved.errors.of_margin(saved.example, separator_->true_terms());
    const Separation worst = separator_->most_violated(known, leeway_per_tolerance * job_.options.tolerance, error);
    const bool is_slack = job_.problem.method.rescaling == SSVM_SLACK;
    // The last sums round too: the loss with the scores, and this example's cost with the others'.
    const double last_digits = 3 * epsilon * (std::abs(worst.loss) + worst.violation);
    const double allowance = (is_slack ? worst.loss * error : error) + last_digits;
    double bound = std::max(worst.bound + last_digits, allowance);
    double found = std::max(worst.violation + last_digits, allowance);

    // Under margin rescaling that charges the truth itself, which a very large C would turn into a gap.
    const bool is_only_rounding = !is_slack && bound <= 2 * error;
    const bool is_noticeable = job_.cost(saved.example) * bound > saved.negligible;
    if (is_only_rounding && is_noticeable && separator_->is_clear_of_margin(error)) {
      bound = 0;
      found = 0;
    }
    const LearnerOptions& options = job_.options;
    const double without_allowance = options.penalty_of(std::max(found - allowance, 0.0));
    return {options.penalty_of(found), options.penalty_of(bound), options.penalty_of(found) - without_allowance,
            static_cast<double>(separator_->oracle_calls() - earlier_calls)};
  }

 private:
  const Job& job_;
  std::unique_ptr<Separator> separator_;
};

constexpr Surrogate structured_hinge{
    .title = "the SVM", .form = Surrogate::Form::hinge, .make = make_costs<SlackCost>, .hinge_of = only_hinge};

}  // namespace

const Learner learners::svm{.name = "svm", .surrogate = &structured_hinge, .learn = minimise_or_relax};
const Learner learners::one_vs_one{
    .name = "one-vs-one", .surrogate = &structured_hinge, .machines = Learner::Machines::for_pairs};
const Learner learners::one_vs_rest{
    .name = "one-vs-rest", .surrogate = &structured_hinge, .machines = Learner::Machines::for_classes};

}  // namespace ssvm
