// Newton's method on the augmented Lagrangian (newton/lagrangian.hpp), with all of a problem's constraints listed. Its
// steps feel neither the scale of the features nor C, but each costs the square of their number.
#include "learners/solvers/newton.hpp"

#include "learners/combinators/takeover.hpp"
#include "learners/newton/handover.hpp"
#include "learners/newton/lagrangian.hpp"
#include "learners/newton/listed.hpp"
#include "learners/qp/hinge.hpp"
#include "learners/qp/proximal.hpp"
#include "learners/referee.hpp"
#include "learners/solver.hpp"

namespace ssvm {
namespace {

class Newton final : public ConvexSolver {
 public:
  Newton(const Job& job, Referee& referee)
      : job_(job),
        referee_(referee),
        constraints_(job),
        lagrangian_(constraints_, is_squared(), job.problem.cancellation) {
    best.resize(constraints_.penalties.size());
  }

  // The steps are about as many from any start, since they must find the multipliers.
  void begin(const Weights* start) override {
    start_at(origin());
    if (start == nullptr) return;
    start_at(constraints_.vector_of(*start));
    lagrangian_.start(origin());
  }

  /// The referee knows that model already.
  void begin_beside(const Weights& model) {
    best = constraints_.vector_of(model);
    lagrangian_.start(origin());
  }

  void step() override {
    lagrangian_.step(referee_.closing_gap());
    offer_primal();
    offer_dual();
  }

  void serialize(Archive& archive) override { archive(lagrangian_, best); }
  Weights model() override { return constraints_.weights(best); }

 private:
  bool has_free_intercept() const { return job_.options.intercept == Intercept::free; }
  bool is_squared() const { return job_.options.penalty == Penalty::squared; }

  /// Calls visit(j, C) for each constraint j that is not padding.
  template <class Visit>
  void for_each_constraint(const Visit& visit) const {
    const Normals& normals = *constraints_.normals;
    for (std::size_t panel = 0; panel < normals.panels(); ++panel) {
      for (std::size_t j = normals.starts[panel]; j < normals.starts[panel + 1]; ++j) {
        if (constraints_.slopes()[j] != 0) visit(j, constraints_.costs[panel * panel_width + j % panel_width]);
      }
    }
  }

  /// w = 0, with the best intercept if that is free.
  Vector origin() const {
    Vector w(best.size());
    if (!has_free_intercept()) return w;
    InterceptSearch search(constraints_.offsets.size());
    for_each_constraint([&](std::size_t j, double cost) {
      const double slope = constraints_.slopes()[j];
      const double kink = constraints_.offsets[j] / slope;
      const Hinge hinge{std::min(cost * slope, 0.0), std::max(cost * slope, 0.0), kink, kink};
      search.add(is_squared() ? hinge.squared(cost) : hinge, 0);
    });
    w.back() = search.best();
    return w;
  }

  void start_at(Vector w) {
    lagrangian_.start(std::move(w));
    offer_primal();
  }

  void offer_primal() {
    referee_.count_pass();
    const double primal = lagrangian_.primal();
    if (referee_.offer_primal({primal, primal})) best = lagrangian_.model();
  }

  void offer_dual() {
    const GroupSums& sums = lagrangian_.sums();
    Vector v = lagrangian_.v();
    double gain = sums.gain;
    if (has_free_intercept()) {
      if (lagrangian_.dual() <= referee_.bounds().dual) return;
      gain -= balance(v);
    }
    const double conjugate = conjugate_of(constraints_, v);
    const double of_gains = epsilon * error_growth(constraints_.costs.size()) * sums.size_of_gains;
    const double of_intercept = has_free_intercept() ? std::abs(v.back() * best.back()) : 0;
    const double error_of_v = epsilon * sums.norm_bound;
    const double rounding = of_gains + of_intercept + error_of_v * (std::sqrt(2 * conjugate) + error_of_v);
    if (gain - conjugate - rounding <= referee_.bounds().dual) return;
    referee_.expect_rounding(rounding);
    referee_.note_block_norms(sums.block_norms / 2);
    referee_.offer_dual(gain - conjugate);
  }

  /// A free intercept demands that its part of v be 0. This shrinks the weights of the heavier side until it is, and
  /// returns no less than what that takes off the gain.
  double balance(Vector& v) const {
    const Vector& p = lagrangian_.p();
    const Vector& slopes = constraints_.slopes();
    Balance balance;
    for_each_constraint([&](std::size_t j, double cost) { balance.add(cost * p[j] * slopes[j]); });
    Vector changes(p.size());
    for_each_constraint([&](std::size_t j, double cost) {
      changes[j] = std::abs(balance.shrunk(std::copysign(cost * p[j], slopes[j]))) - cost * p[j];
    });
    constraints_.normals->add(0, constraints_.normals->panels(), changes.data(), v);
    return -dot(changes.data(), constraints_.offsets.data(), changes.size());
  }

  const Job& job_;
  Referee& referee_;
  ListedConstraints constraints_;
  AugmentedLagrangian lagrangian_;
};

/// What a whole fit usually costs, in multiplications. It is infinite if it would not fit in memory.
double work_of_newton(const Examples& examples, std::size_t columns) {
  constexpr double steps = 30;
  constexpr double free_share = 0.3;  // of the examples, in the mean step
  constexpr double products_in_step = 4;
  constexpr double most_constraints = 1 << 22;
  const Rows& rows = examples.inputs().input.rows;
  const auto count = static_cast<double>(rows.count());
  const auto entries = static_cast<double>(rows.values().size());
  const auto scores = static_cast<double>(columns);
  if (count * (scores - 1) > std::max(most_constraints, entries)) return HUGE_VAL;
  const WeightTable table{0, rows.width() + 1, columns};
  const double of_products = products_in_step * (entries * cache_lines(columns) + 5 * count * scores);
  const double of_hessian =
      free_share * count * std::sqrt(scores) * GramSum::work(entries / count, static_cast<double>(table.rows));
  return steps * (of_products + of_hessian + work_of_factorising({&table, 1}));
}

std::unique_ptr<ConvexSolver> make_newton(const Job& job, Space& /*space*/, Referee& referee) {
  return std::make_unique<Newton>(job, referee);
}

const char* why_not_newton(const SolverChoice& choice) {
  if (has_own_hinges(choice) || has_own_classes(choice)) return nullptr;
  return "linear models of classes, of numbers, or of label sets with no pairs, margin rescaling, the linear penalty "
         "and a loss for each label";
}

/// Passes may end after a few rounds, but more often take tens or hundreds, each of several visits to every example.
bool prefers_newton(const SolverChoice& choice) {
  constexpr double usual_visits = 200;
  if (choice.is_oracle_named && choice.options.intercept != Intercept::free) return false;
  const Examples& examples = choice.examples;
  const std::size_t columns = choice.features.layout().input.columns;
  const double of_visit = cache_lines(columns) * cost_of_visit(examples.inputs().input.rows, examples.size());
  return work_of_newton(examples, columns) < usual_visits * static_cast<double>(examples.size()) * of_visit;
}

}  // namespace

std::unique_ptr<ConvexSolver> with_newton_finish(std::unique_ptr<ConvexSolver> first, double cost_of_step,
                                                 const Job& job, Referee& referee) {
  if (!job.options.is_linear()) return first;
  const double of_newton = work_of_newton(job.problem.examples, job.problem.features.layout().input.columns);
  const auto is_due = [=, &referee] { return is_newton_due(referee, cost_of_step, of_newton); };
  const auto make_second = [&job, &referee](const Weights* model) {
    auto newton = std::make_unique<Newton>(job, referee);
    if (model != nullptr) newton->begin_beside(*model);
    return newton;
  };
  return std::make_unique<Takeover>(std::move(first), is_due, make_second, referee);
}

const Solver newton_solver{.name = "newton",
                           .make = make_newton,
                           .why_not = why_not_newton,
                           .is_preferred = prefers_newton,
                           .takes_free_intercept = true,
                           .takes_squared_penalty = true,
                           .takes_l1 = true};

}  // namespace ssvm
