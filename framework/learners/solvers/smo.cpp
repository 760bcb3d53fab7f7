// Sequential minimal optimisation (Platt, 1998), for one score f(x) + b per example with b unpenalised. The dual is
//
//     maximise  Σ gᵢ(βᵢ) − ½ βᵀKβ,   lowᵢ ≤ βᵢ ≤ highᵢ,   Σ βᵢ = 0,
//
// where gᵢ is linear on each side of 0, or quadratic under the squared penalty. That is C-SVC and ε-SVR at once.
//
// With a kernel on many examples it shrinks (Joachims, 1999). It solves for a sample first, and then for the support
// vectors and the examples that come nearest to being one. The others have β = 0, so that part's dual is the whole's.
// Between parts, a check computes all the scores.
#include <algorithm>
#include <numeric>
#include <utility>

#include "learners/qp/decomposition.hpp"
#include "learners/qp/proximal.hpp"
#include "learners/referee.hpp"
#include "learners/solver.hpp"
#include "learners/solvers/newton.hpp"
#include "scoring/kernels/kernel_block.hpp"
#include "support/random.hpp"

namespace ssvm {
namespace {

/// The first part is this share of the examples, and is solved to this gap.
constexpr double share_of_sample = 0.125;
constexpr double gap_of_sample = 0.05;
/// A later part has so many examples for each that has weight or violates its margin.
constexpr double room_for_newcomers = 1.4;
/// Beyond this share of the examples, parts and their checks cost more than passes over all.
constexpr double largest_share = 0.4;
/// A part is solved to this share of the tolerance, and of the gap at the latest check, or for so many passes.
constexpr double share_of_tolerance = 0.5;
constexpr double share_of_checked_gap = 0.1;
constexpr std::size_t most_unchecked_passes = 400;

std::vector<Variable> variables_of(const Job& job, const Space& space) {
  std::vector<Variable> variables;
  variables.reserve(job.examples.size());
  ScoredExample example(job.problem);
  for (const std::size_t e : job.examples) {
    example.select(e);
    constexpr double one = 1;
    const Hinge hinge = job.objective.surrogate->hinge_of(example, job.cost(e));
    variables.push_back({job.options.penalty == Penalty::squared ? hinge.squared(job.cost(e)) : hinge});
    variables.back().length = space.norm_bound(e, {&score_entry, 1}, &one);
  }
  return variables;
}

/// Some of the examples, in a space of their own, whose rows of kernel values are short enough to be cached.
struct ShrunkProblem {
  ShrunkProblem(const Job& job, const Subset& examples, std::vector<Variable> variables)
      : space(job.problem.features.layout(), job.problem.examples.inputs(), examples, job.options.space(),
              job.problem.cancellation),
        dual(job, space, examples, std::move(variables)) {}

  Space space;
  Decomposition dual;
};

class Smo final : public ConvexSolver {
 public:
  Smo(const Job& job, Space& space, Referee& referee)
      : job_(job), space_(space), referee_(referee), whole_(job, space, job.examples, variables_of(job, space)) {
    keep(0);
  }

  void begin(const Weights* start) override {
    referee_.count_pass();
    offer_bounds();
    const bool shrinks =
        space_.kernel_block() != nullptr && !are_worth_keeping(job_.problem.examples.inputs().input.rows);
    if (start == nullptr) {
      if (shrinks) shrink_to(sample(), gap_of_sample);
      return;
    }
    referee_.count_pass();
    if (job_.options.is_linear()) return offer_weights(*start);
    adopt_coefficients(start->input);
    const HingeObjectives measured = offer_bounds();
    if (shrinks) choose_part(measured);
  }

  void step() override {
    job_.problem.cancellation.check();
    if (part_) return step_on_part();
    whole_.improve();
    referee_.count_pass();
    offer_bounds();
  }

  void serialize(Archive& archive) override {
    archive(whole_, best, intercept_, members_, progress_);
    if (members_.empty()) return;
    if (!part_) make_part();
    archive(part_->dual);
  }

  /// A fit that is cut off between two checks has only an estimate to choose by.
  Weights model() override {
    if (part_ && progress_.primal < referee_.bounds().primal)
      return with_intercept(part_->space.weights(part_->dual.w), progress_.intercept);
    return with_intercept(space_.weights(best), intercept_);
  }

  void recompute_dual() override {
    rescore_all();
    referee_.offer_dual(measure(whole_).dual);
  }

 private:
  /// Of the present part, since the latest check.
  struct Progress {
    double wanted_gap = 0;
    std::size_t passes = 0;
    double primal = HUGE_VAL, intercept = 0;
  };

  /// Also tells the referee how much to trust the dual.
  HingeObjectives measure(Decomposition& dual) {
    const HingeObjectives measured = dual.measure();
    referee_.expect_rounding(space_.rounding(measured.norm_bound, measured.squared_norm) * measured.norm_bound +
                             measured.cancelled);
    referee_.note_block_norms(measured.block_norms / 2);
    return measured;
  }

  HingeObjectives offer_bounds() {
    const HingeObjectives measured = measure(whole_);
    referee_.offer_running_dual(measured.dual);
    if (referee_.offer_primal({measured.primal, measured.primal})) keep(measured.intercept);
    return measured;
  }

  void keep(double intercept) {
    best = whole_.w;
    intercept_ = intercept;
  }

  /// A linear model has not kept its β, so it is only a model to beat.
  void offer_weights(const Weights& start) {
    whole_.w = space_.vector_of(start, job_.examples);
    const HingeObjectives measured = measure(whole_);
    if (referee_.offer_primal({measured.primal, measured.primal})) keep(measured.intercept);
    whole_.sum_up_w();
    measure(whole_);
  }

  void adopt_coefficients(const Matrix& by_row) {
    Balance balance;
    for (std::size_t i = 0; i < job_.examples.size(); ++i) {
      Variable& variable = whole_.variables[i];
      variable.beta = std::clamp(by_row(job_.examples[i], 0), variable.low, variable.high);
      balance.add(variable.beta);
    }
    for (Variable& variable : whole_.variables) variable.beta = balance.shrunk(variable.beta);
    rescore_all();
  }

  /// Takes over the part's β, if there is one, and computes w and all the scores from β alone.
  void rescore_all() {
    for (std::size_t k = 0; k < members_.size(); ++k) whole_.variables[members_[k]] = part_->dual.variables[k];
    whole_.rescore();
  }

  void step_on_part() {
    part_->dual.improve();
    referee_.count_pass();
    const HingeObjectives own = measure(part_->dual);
    referee_.offer_running_dual(own.dual);
    progress_ = {progress_.wanted_gap, progress_.passes + 1, own.primal, own.intercept};
    const bool is_solved = own.primal - own.dual <= progress_.wanted_gap * own.primal;
    if (!is_solved && progress_.passes < most_unchecked_passes) return;
    rescore_all();
    progress_ = {progress_.wanted_gap};
    const HingeObjectives measured = offer_bounds();
    if (!referee_.is_closed()) choose_part(measured);
  }

  Subset sample() const {
    Subset all(job_.examples.size());
    std::iota(all.begin(), all.end(), 0);
    Random(job_.options.seed).shuffle(all);
    all.resize(static_cast<std::size_t>(std::ceil(share_of_sample * static_cast<double>(all.size()))));
    return all;
  }

  /// All the scores must be fresh.
  void choose_part(const HingeObjectives& measured) {
    std::vector<double> violations(job_.examples.size());
    for (std::size_t i = 0; i < violations.size(); ++i) {
      const Variable& variable = whole_.variables[i];
      const double score = whole_.f[i] + measured.intercept;
      violations[i] = variable.beta != 0 ? HUGE_VAL : std::max(variable.slope_up(score), -variable.slope_down(score));
    }
    const auto needed = std::ranges::count_if(violations, [](double violation) { return violation >= 0; });
    const double size = room_for_newcomers * static_cast<double>(needed) + working_set_size;
    members_.clear();
    part_.reset();
    if (size > largest_share * static_cast<double>(violations.size())) return;
    Subset ranking(violations.size());
    std::iota(ranking.begin(), ranking.end(), 0);
    std::ranges::stable_sort(ranking, std::greater(), [&](std::size_t i) { return violations[i]; });
    ranking.resize(static_cast<std::size_t>(size));
    const double checked_gap = 1 - measured.dual / measured.primal;
    shrink_to(std::move(ranking),
              std::min(share_of_tolerance * referee_.tolerance(), share_of_checked_gap * checked_gap));
  }

  void shrink_to(Subset members, double wanted_gap) {
    members_ = std::move(members);
    std::ranges::sort(members_);
    progress_ = {wanted_gap};
    make_part();
    part_->dual.sum_up_w();
    part_->dual.measure();
  }

  void make_part() {
    part_ = std::make_unique<ShrunkProblem>(job_, chosen_from(job_.examples, members_),
                                            chosen_from(whole_.variables, members_));
  }

  const Job& job_;
  Space& space_;
  Referee& referee_;
  Decomposition whole_;   // while there is a part, as the latest check has left it
  double intercept_ = 0;  // of the best model
  Subset members_;        // of the part, in Job::examples
  std::unique_ptr<ShrunkProblem> part_;
  Progress progress_;
};

std::unique_ptr<ConvexSolver> make_smo(const Job& job, Space& space, Referee& referee) {
  // A step scores every example, and solves for the working set at about ten operations for each pair.
  const Examples& all = job.problem.examples;
  const double cost_of_step =
      static_cast<double>(job.examples.size()) * cost_of_visit(all.inputs().input.rows, all.size()) +
      10 * std::pow(std::min(job.examples.size(), working_set_size), 2);
  return with_newton_finish(std::make_unique<Smo>(job, space, referee), cost_of_step, job, referee);
}

const char* why_not_smo(const SolverChoice& choice) {
  return choice.options.intercept == Intercept::free ? nullptr : "the free intercept; see `intercept`";
}

}  // namespace

const Solver smo_solver{.name = "smo",
                        .make = make_smo,
                        .why_not = why_not_smo,
                        .is_preferred = [](const SolverChoice&) { return true; },
                        .takes_free_intercept = true,
                        .takes_squared_penalty = true};

}  // namespace ssvm
