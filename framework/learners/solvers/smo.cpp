// Sequential minimal optimisation (Platt, 1998), for one score f(x) + b per example with b unpenalised. The dual is
//
//     maximise  Σ gᵢ(βᵢ) − ½ βᵀKβ,   lowᵢ ≤ βᵢ ≤ highᵢ,   Σ βᵢ = 0,
//
// where gᵢ is linear on each side of 0. That is C-SVC and ε-SVR at once. A pass takes the examples that
// violate optimality most, solves for them by pairs on their own small kernel matrix, and then carries
// the change to every score in one matrix product.
#include <algorithm>
#include <utility>

#include "learners/qp/hinge.hpp"
#include "learners/qp/pair_steps.hpp"
#include "learners/qp/proximal.hpp"
#include "learners/referee.hpp"
#include "learners/solver.hpp"
#include "scoring/kernels/kernel_block.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

/// Its kernel matrix fills the second-level cache. Half of it is new in each pass.
constexpr std::size_t working_set_size = 512;

constexpr Entry score_entry{};

class Smo final : public ConvexSolver {
 public:
  Smo(const Job& job, Space& space, Referee& referee)
      : job_(job), space_(space), referee_(referee), f_(job.examples.size()) {
    ScoredExample example(job.problem);
    for (const std::size_t e : job.examples) {
      example.select(e);
      constexpr double one = 1;
      variables_.push_back({only_hinge(example, job.cost(e))});
      variables_.back().length = space.norm_bound(e, {&score_entry, 1}, &one);
    }
    keep(0);
  }

  void begin(const Weights* start) override {
    referee_.count_pass();
    offer_bounds();
    if (start == nullptr) return;
    referee_.count_pass();
    if (space_.kernel_block() == nullptr) return offer_weights(*start);
    adopt_coefficients(start->input);
    offer_bounds();
  }

  void step() override {
    job_.problem.cancellation.check();
    improve(choose_working_set());
    referee_.count_pass();
    offer_bounds();
  }

  void update_truths(std::span<const TruthMove> /*moves*/) override {
    job_.problem.features.blame("a free intercept cannot have hidden states");
  }

  void serialize(Archive& archive) override { archive(variables_, last_chosen_, w_, best, intercept_, f_); }

  Weights model() override { return with_intercept(space_.weights(best), intercept_); }

  void recompute_dual() override {
    sum_up_w();
    referee_.offer_dual(measure().dual);
  }

 private:
  /// Reads the scores from w, and tells the referee how much to trust the dual that they give.
  HingeObjectives measure() {
    constexpr std::size_t grain = 2048;
    parallel_ranges(f_.size(), grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) space_.gather(w_, job_.examples[i], {&score_entry, 1}, &f_[i]);
    });
    const double half_norm = space_.inner(w_, w_) / 2;
    require_finite(half_norm);
    const HingeObjectives measured(variables_, f_, half_norm);
    referee_.expect_rounding(space_.rounding(measured.norm_bound, 2 * half_norm) * measured.norm_bound +
                             measured.cancelled);
    return measured;
  }

  void offer_bounds() {
    const HingeObjectives measured = measure();
    referee_.offer_running_dual(measured.dual);
    if (referee_.offer_primal({measured.primal, measured.primal})) keep(measured.intercept);
  }

  void keep(double intercept) {
    best = w_;
    intercept_ = intercept;
  }

  /// A linear model has not kept its β, so it is only a model to beat.
  void offer_weights(const Weights& start) {
    w_ = space_.vector_of(start, job_.examples);
    const HingeObjectives measured = measure();
    if (referee_.offer_primal({measured.primal, measured.primal})) keep(measured.intercept);
    sum_up_w();
    measure();
  }

  void adopt_coefficients(const Matrix& by_row) {
    Balance balance;
    for (std::size_t i = 0; Variable & variable : variables_) {
      variable.beta = std::clamp(by_row(job_.examples[i], 0), variable.low, variable.high);
      balance.add(variable.beta);
      ++i;
    }
    for (Variable& variable : variables_) variable.beta = balance.shrunk(variable.beta);
    sum_up_w();
  }

  void sum_up_w() {
    std::ranges::fill(w_, 0);
    for (std::size_t i = 0; i < f_.size(); ++i)
      space_.scatter(w_, job_.examples[i], {&score_entry, 1}, &variables_[i].beta);
    space_.flush(w_);
  }

  /// The worst violators in each direction, then the last pass's newcomers. Without those it zigzags, and takes four
  /// times the passes.
  Subset choose_working_set() {
    Subset chosen;
    std::vector<bool> is_chosen(f_.size());
    const auto choose = [&](std::size_t i) {
      if (chosen.size() == working_set_size || is_chosen[i]) return;
      is_chosen[i] = true;
      chosen.push_back(i);
    };
    const std::size_t each_way = f_.size() <= working_set_size ? f_.size() : working_set_size / 4;
    std::vector<std::pair<double, std::size_t>> ranking(f_.size());
    for (const bool upward : {true, false}) {
      for (std::size_t i = 0; i < f_.size(); ++i) {
        ranking[i] = {upward ? -variables_[i].slope_up(f_[i]) : variables_[i].slope_down(f_[i]), i};
      }
      std::ranges::partial_sort(ranking, ranking.begin() + static_cast<std::ptrdiff_t>(each_way));
      for (const auto& entry : std::span(ranking).first(each_way)) choose(entry.second);
    }
    for (const std::size_t i : last_chosen_) choose(i);
    last_chosen_ = chosen;
    return chosen;
  }

  Matrix values_among(const Subset& examples) const {
    if (const KernelBlock* const block = space_.kernel_block()) return block->values_among(examples);
    const ExampleRows& rows = job_.problem.examples.inputs().input;
    const std::vector<RowView> views = views_of(rows, examples);
    return KernelBasis({}, views, rows.width()).values(views);
  }

  void improve(const Subset& chosen) {
    Subset examples;
    std::vector<Variable> moved;
    std::vector<double> f;
    for (const std::size_t i : chosen) {
      examples.push_back(job_.examples[i]);
      moved.push_back(variables_[i]);
      f.push_back(f_[i]);
    }
    Matrix values = values_among(examples);
    std::vector<double> diagonal(chosen.size());
    for (std::size_t k = 0; k < chosen.size(); ++k) diagonal[k] = values(k, k);
    std::ranges::for_each(diagonal, require_finite);
    KernelRows kernel(std::move(diagonal), values.columns,
                      [&](std::size_t k, double* row) { std::copy_n(&values(k, 0), values.columns, row); });
    take_pair_steps(moved, f, kernel);
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      const double change = moved[k].beta - variables_[chosen[k]].beta;
      variables_[chosen[k]] = moved[k];
      space_.scatter(w_, examples[k], {&score_entry, 1}, &change);
    }
    space_.flush(w_);
  }

  const Job& job_;
  Space& space_;
  Referee& referee_;
  std::vector<Variable> variables_;  // as in Job::examples
  Subset last_chosen_;
  Vector w_ = space_.zero();
  double intercept_ = 0;   // of the best model
  std::vector<double> f_;  // each example's score, but for the intercept
};

std::unique_ptr<ConvexSolver> make_smo(const Job& job, Space& space, Referee& referee) {
  // A step scores every example, and solves for the working set at about ten operations for each pair.
  const Examples& all = job.problem.examples;
  const double cost_of_step =
      static_cast<double>(job.examples.size()) * cost_of_visit(all.inputs().input.rows, all.size()) +
      10 * std::pow(std::min(job.examples.size(), working_set_size), 2);
  return with_dense_finish(std::make_unique<Smo>(job, space, referee), cost_of_step, job, referee);
}

const char* why_not_smo(const SolverChoice& choice) {
  return choice.options.intercept == Intercept::free ? nullptr : "the free intercept; see `intercept`";
}

}  // namespace

const Solver smo_solver{.name = "smo",
                        .make = make_smo,
                        .why_not = why_not_smo,
                        .is_preferred = [](const SolverChoice&) { return true; },
                        .takes_free_intercept = true};

}  // namespace ssvm
